# shellcheck shell=bash
# Five kinds of encrypted traffic, three takes of each, all recorded at once.

# Every class meets the same three links, so that the link does not give the label away.
# Columns: down kbit/s, up kbit/s, least and most one-way delay in ms, losses per thousand packets.
readonly LINKS=(
    [1]="20000 8000  4 20  1"
    [2]=" 6000 2000 10 40  6"
    [3]=" 2500 1000 20 70 15"
)

plan() {
    local number class
    for number in "${!LINKS[@]}"; do
        encode_title "$MEDIA/$number" "$number" 2 100 12k:60 16k:40 24k:60 32k:40
    done
    for number in "${!LINKS[@]}"; do
        for class in browsing call shell transfer video; do
            start_take "$class-$number" 300 "$class" "$number"
        done
    done
}

# take CLASS NUMBER
take() {
    local link
    read -ra link <<<"${LINKS[$2]}"
    lab_start "${link[@]}"
    start_servers
    serve_media "$2"
    record apps "$1" "$2"
}
