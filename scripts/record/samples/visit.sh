# shellcheck shell=bash
# One web page, with objects from six sites at different distances.

# The least and most one-way delay in ms beyond the gateway. Hazel is at the gateway.
declare -rA DISTANCES=(
    [alder.example]="6 14"
    [birch.example]="16 28"
    [cedar.example]="32 48"
    [larch.example]="52 76"
    [rowan.example]="85 125"
)

plan() { start_take visit 120; }

take() {
    local site delays
    SITES+=(["larch.example"]=203.0.113.150 ["rowan.example"]=192.0.2.44)
    lab_start 12000 4000 3 8 8
    start_servers
    for site in "${!DISTANCES[@]}"; do
        read -ra delays <<<"${DISTANCES[$site]}"
        move_away "$site" "${delays[@]}"
        start_nginx "$site"
    done
    record visit "${!SITES[@]}"
}
