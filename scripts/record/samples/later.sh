# shellcheck shell=bash
# The classes of `apps` in three more takes, one after another, each further from its take 1.
# apps/habits.py has the changes in what people do.

# Columns: down kbit/s, up kbit/s, least and most one-way delay in ms, losses per thousand packets.
readonly LINKS=(
    [4]="10000 4000 12 36  3"
    [5]=" 5000 2000 22 60  6"
    [6]=" 3000 1200 35 95 10"
)
# Columns: MTU, congestion control, TCP timestamps, SSH cipher.
readonly STACKS=(
    [4]="1452 cubic 0 chacha20-poly1305@openssh.com"
    [5]="1400 cubic 1 aes128-gcm@openssh.com"
    [6]="1280 bbr   1 aes128-ctr"
)
# Columns: segment seconds, picture rate in percent of that in `apps`, Opus rates and frame ms.
readonly CODECS=(
    [4]="2 90 16k:60 20k:40 24k:60 32k:40"
    [5]="1 75 20k:60 32k:40 40k:60 48k:40"
    [6]="1 55 32k:60 48k:40 56k:60 64k:60"
)
readonly PAUSE_SECONDS=60

plan() {
    local number class codecs pause=0
    for number in "${!CODECS[@]}"; do
        read -ra codecs <<<"${CODECS[number]}"
        encode_title "$MEDIA/$number" "$number" "${codecs[@]}"
    done
    for number in "${!LINKS[@]}"; do
        sleep "$pause"
        for class in browsing call shell transfer video; do
            start_take "$class-$number" 300 "$class" "$number"
        done
        wait_for_takes
        pause=$PAUSE_SECONDS
    done
}

# take CLASS NUMBER
take() {
    local link cipher
    read -ra link <<<"${LINKS[$2]}"
    # shellcheck disable=SC2034  # lab.sh reads them
    read -r MTU CONGESTION_CONTROL TCP_TIMESTAMPS cipher <<<"${STACKS[$2]}"
    lab_start "${link[@]}"
    start_servers
    echo "Ciphers $cipher" >>"$LAB/ssh_config"
    serve_media "$2"
    record apps "$1" "$2"
}
