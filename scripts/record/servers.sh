# shellcheck shell=bash
# The lab's servers. Source this after lab.sh. Keys are made for one recording and end with it.
# HTTPS and SSH both serve $LAB/files.

start_servers() {
    install -d -o 1000 "$LAB/files" "$LAB/files/uploads"
    start_dns
    start_https
    start_ssh
}

start_dns() {
    local site address records=()
    for site in "${!SITES[@]}"; do
        records+=("--local=/$site/")
        for address in ${SITES[$site]}; do records+=("--address=/$site/$address"); done
    done
    on_server dnsmasq --conf-file=/dev/null --no-resolv --no-hosts --pid-file= --local-ttl=300 \
        --listen-address="$GATEWAY_V4" --bind-interfaces "${records[@]}"
}

start_https() {
    local names
    names=$(printf 'DNS:*.%s,' "${!SITES[@]}")
    openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=lab.example \
        -addext "subjectAltName=${names%,}" -keyout "$LAB/tls.key" -out "$LAB/tls.crt" 2>/dev/null
    cat >"$LAB/nginx.conf" <<END
user student nogroup;
error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path $LAB/body;
    client_max_body_size 10m;
    server {
        listen 443 ssl http2;
        listen [::]:443 ssl http2;
        ssl_protocols TLSv1.2 TLSv1.3;
        ssl_certificate $LAB/tls.crt;
        ssl_certificate_key $LAB/tls.key;
        root $LAB/files;
        location /uploads/ { dav_methods PUT; }
    }
}
END
    start_nginx server
}

# start_nginx HOST
start_nginx() { ip netns exec "$1" nginx -c "$LAB/nginx.conf" -g "pid $LAB/nginx-$1.pid;"; }

start_ssh() {
    mkdir /run/sshd
    ssh-keygen -q -t ed25519 -N "" -C "" -f "$LAB/host_key"
    ssh-keygen -q -t ed25519 -N "" -C "" -f "$LAB/user_key"
    echo "lab $(<"$LAB/host_key.pub")" >"$LAB/known_hosts"
    cat >"$LAB/sshd_config" <<END
HostKey $LAB/host_key
AuthorizedKeysFile $LAB/user_key.pub
PasswordAuthentication no
MaxStartups 100
Subsystem sftp internal-sftp
END
    # Curve25519, because the default key exchange costs enough CPU to distort the timing.
    cat >"$LAB/ssh_config" <<END
User student
IdentityFile $LAB/user_key
HostKeyAlias lab
UserKnownHostsFile $LAB/known_hosts
KexAlgorithms curve25519-sha256
BatchMode yes
LogLevel error
END
    on_server "$(command -v sshd)" -f "$LAB/sshd_config"
}
