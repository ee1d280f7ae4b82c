# shellcheck shell=bash
# A home camera that idles, uploads clips of motion, and is watched live.

plan() {
    local title=$MEDIA/footage
    local h264=(-c:v libx264 -threads 1 -preset superfast -g 24 -sc_threshold 0)
    mkdir "$title"
    # Constant quality under a cap, so that the rate follows the scene.
    encode -filter_complex "$(scenes 426:240 10 3 5 2 6 0 4 8 2 5)" "${h264[@]}" \
        -tune zerolatency -crf 28 -maxrate 450k -bufsize 450k "$title/live.mp4"
    encode -filter_complex "$(scenes 640:360 10 6 4 5 8 6 3)" "${h264[@]}" \
        -crf 24 -maxrate 900k -bufsize 900k "$title/motion.mp4"
    start_take camera 900
}

take() {
    lab_start 8000 800 8 30 5
    start_servers
    serve_media footage
    record camera
}
