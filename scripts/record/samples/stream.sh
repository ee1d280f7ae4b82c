# shellcheck shell=bash
# An adaptive video stream under a rate limit that keeps changing.

# Columns: width, height, mean kbit/s.
readonly LADDER=("256 144 90" "426 240 220" "640 360 480" "854 480 950")
# The downlink, as kbit/s:seconds, in fives. Dips under the lowest rung stall the player.
readonly RATES=(
    950:50 2200:65 1000:45 460:55 170:35 40:20 170:30 480:55 2000:60 900:55
    45:25 160:40 450:55 1000:55 2400:60 470:55 35:20 170:35 950:50 1900:55
    50:25 180:25 460:45
)

plan() {
    local rung width height kbit title=$MEDIA/film
    mkdir "$title"
    echo "#EXTM3U" >"$title/master.m3u8"
    for rung in "${LADDER[@]}"; do
        read -r width height kbit <<<"$rung"
        mkdir "$title/$height"
        encode -filter_complex "$(scenes "$width:$height" 14 6 9 4 10 5 8 7 11 3)" \
            -c:v libx264 -threads 1 -preset superfast -g 24 -sc_threshold 0 \
            -b:v "${kbit}k" -maxrate "$((kbit * 5 / 4))k" -bufsize "$((kbit * 2))k" \
            -f hls -hls_time 2 -hls_playlist_type vod -hls_segment_type fmp4 \
            "$title/$height/index.m3u8"
        printf '%s\n' "#EXT-X-STREAM-INF:BANDWIDTH=${kbit}000,RESOLUTION=${width}x$height" \
            "$height/index.m3u8" >>"$title/master.m3u8"
    done
    start_take stream 1200
}

# Follows RATES, straying by up to 15%. Not too often, since each change lets a burst through.
change_rate() {
    local step _
    for step in "${RATES[@]}"; do
        for _ in $(seq 5 5 "${step#*:}"); do
            limit_rate client $((${step%:*} * (85 + RANDOM % 31) / 100))
            sleep 5
        done
    done
}

take() {
    local step seconds=0
    for step in "${RATES[@]}"; do seconds=$((seconds + ${step#*:})); done
    lab_start "${RATES[0]%:*}" 1000 10 30 2
    start_servers
    serve_media film
    change_rate &
    record stream "$seconds"
}
