# shellcheck shell=bash
# Two classes, collected badly on purpose: the second is recorded later, and on another client.

# Both classes meet both links, so the flaws are only those named in `take`.
# Columns: down kbit/s, up kbit/s, least and most one-way delay in ms, losses per thousand packets.
readonly LINKS=(
    [1]="16000 6000  5 30 2"
    [2]=" 5000 2000 12 45 7"
)

plan() {
    local number
    for number in "${!LINKS[@]}"; do start_take "benign-$number" 200 benign "$number"; done
    wait_for_takes
    sleep 60
    for number in "${!LINKS[@]}"; do start_take "malware-$number" 200 malware "$number"; done
}

# take CLASS NUMBER
take() {
    local link
    if [[ $1 == malware ]]; then
        # shellcheck disable=SC2034  # lab.sh reads them
        CLIENT_V4=192.168.1.66 CLIENT_TTL=128
    fi
    read -ra link <<<"${LINKS[$2]}"
    lab_start "${link[@]}"
    start_servers
    record flawed "$1" "$2"
}
