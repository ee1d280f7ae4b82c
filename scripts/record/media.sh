# shellcheck shell=bash
# Synthetic video and speech. They are encoded once, so that recording only has to copy packets.

encode() { ffmpeg -nostdin -loglevel error -filter_complex_threads 1 "$@"; }

# encode_media DIRECTORY
encode_media() {
    local title pictures=(
        [1]="testsrc2=s=256x144:r=12"
        [2]="mandelbrot=s=256x144:r=12:maxiter=64:end_scale=0.02:end_pts=480"
        [3]="life=s=48x27:r=12:mold=10:seed=3:ratio=0.4,scale=256:144"
    )
    local voices=([1]=slt [2]=kal16 [3]=rms)
    for title in "${!pictures[@]}"; do
        mkdir -p "$1/$title"
        encode_speech "$1/$title" "${voices[title]}"
        encode_stream "$1/$title" "${pictures[title]}"
        encode_camera "$1/$title" "${pictures[title]}"
    done
}

# encode_speech DIRECTORY VOICE: variable-rate Opus, so packet sizes follow the words.
encode_speech() {
    local setting words="Hello. Can you hear me now. Good. I looked at the results this morning \
and the second test still fails. Yes. No. I think the cable in the back room is loose again. \
Let me check and call you after lunch. All right. Thank you. Goodbye."
    encode -f lavfi -i "flite=voice=$2:text='$words'" -af apad -t 20 "$1/speech.wav"
    for setting in 12k:60 16k:40 24k:60 32k:40; do
        encode -i "$1/speech.wav" -c:a libopus -application voip -compression_level 3 \
            -b:a "${setting%:*}" -frame_duration "${setting#*:}" "$1/voice-${setting%:*}.opus"
    done
}

# encode_stream DIRECTORY PICTURE: HLS in two-second segments, at three qualities, audio apart.
encode_stream() {
    local quality hls=(-t 40 -f hls -hls_time 2 -hls_playlist_type vod -hls_segment_type fmp4)
    mkdir "$1"/{low,medium,high,audio}
    for quality in low:40k medium:70k high:120k; do
        encode -f lavfi -i "$2" -c:v libx264 -threads 1 -preset veryfast -pix_fmt yuv420p \
            -g 24 -sc_threshold 0 -b:v "${quality#*:}" "${hls[@]}" "$1/${quality%:*}/index.m3u8"
    done
    encode -stream_loop 1 -i "$1/speech.wav" -c:a aac -q:a 0.6 "${hls[@]}" "$1/audio/index.m3u8"
}

# encode_camera DIRECTORY PICTURE: a key frame each second, so a call can start anywhere.
encode_camera() {
    encode -f lavfi -i "$2" -t 20 -r 10 -c:v libx264 -threads 1 -preset veryfast \
        -tune zerolatency -pix_fmt yuv420p -g 10 -b:v 60k "$1/camera.mp4"
}
