# shellcheck shell=bash
# Synthetic video and speech. They are encoded once, so that recording only has to copy packets.

encode() { ffmpeg -nostdin -loglevel error -filter_complex_threads 1 "$@"; }

readonly PICTURES=(
    "testsrc2=s=256x144:r=12"
    "mandelbrot=s=256x144:r=12:maxiter=64:end_scale=0.02:end_pts=480"
    "life=s=48x27:r=12:mold=10:seed=3:ratio=0.4,scale=256:144"
)
readonly VOICES=(slt kal16 rms)

# encode_title DIRECTORY NUMBER SEGMENT_SECONDS PICTURE_RATE_PERCENT SPEECH_RATE:FRAME_MS...
# All that a take's calls and videos need. The number picks the picture and the voice.
encode_title() {
    local content=$((($2 - 1) % ${#PICTURES[@]}))
    mkdir -p "$1"
    encode_speech "$1" "${VOICES[content]}" "${@:5}"
    encode_stream "$1" "${PICTURES[content]}" "$3" "$4"
    encode_camera "$1" "${PICTURES[content]}" "$4"
}

# encode_speech DIRECTORY VOICE RATE:FRAME_MS...: variable-rate Opus, so sizes follow the words.
encode_speech() {
    local setting words="Hello. Can you hear me now. Good. I looked at the results this morning \
and the second test still fails. Yes. No. I think the cable in the back room is loose again. \
Let me check and call you after lunch. All right. Thank you. Goodbye."
    encode -f lavfi -i "flite=voice=$2:text='$words'" -af apad -t 20 "$1/speech.wav"
    for setting in "${@:3}"; do
        encode -i "$1/speech.wav" -c:a libopus -application voip -compression_level 3 \
            -b:a "${setting%:*}" -frame_duration "${setting#*:}" "$1/voice-${setting%:*}.opus"
    done
}

# encode_stream DIRECTORY PICTURE SEGMENT_SECONDS PERCENT: HLS at three qualities, audio apart.
encode_stream() {
    local quality hls=(-t 40 -f hls -hls_time "$3" -hls_playlist_type vod -hls_segment_type fmp4)
    mkdir "$1"/{low,medium,high,audio}
    for quality in low:40 medium:70 high:120; do
        encode -f lavfi -i "$2" -c:v libx264 -threads 1 -preset veryfast -pix_fmt yuv420p \
            -g $((12 * $3)) -sc_threshold 0 -b:v $((${quality#*:} * 10 * $4)) \
            "${hls[@]}" "$1/${quality%:*}/index.m3u8"
    done
    encode -stream_loop 1 -i "$1/speech.wav" -c:a aac -q:a 0.6 "${hls[@]}" "$1/audio/index.m3u8"
}

# encode_camera DIRECTORY PICTURE PERCENT: a key frame each second, so a call can start anywhere.
encode_camera() {
    encode -f lavfi -i "$2" -t 20 -r 10 -c:v libx264 -threads 1 -preset veryfast \
        -tune zerolatency -pix_fmt yuv420p -g 10 -b:v $((600 * $3)) "$1/camera.mp4"
}

# scenes WIDTH:HEIGHT SECONDS GRAIN...: a filter graph with one scene for each amount of grain.
# Grain is costly to encode, so the bit rate changes from scene to scene as a film's does.
scenes() {
    local grain count=0 inputs=
    for grain in "${@:3}"; do
        echo -n "${PICTURES[count % ${#PICTURES[@]}]},trim=duration=$2,format=yuv420p,"
        echo -n "noise=c0s=$grain:c0f=t,scale=$1:flags=bilinear,setsar=1[scene$count];"
        inputs+="[scene$((count++))]"
    done
    echo "${inputs}concat=n=$count"
}
