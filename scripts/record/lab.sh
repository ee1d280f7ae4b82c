# shellcheck shell=bash
# A client and a server joined by an imperfect link. Source this in a script run by `isolate`.
#
#   client eth0 ─ bridge ─ tap ─ wirefilter ─ tap ─ bridge ─ eth0 server
#
# The server is also the client's gateway and resolver. Neither has a route to anywhere else.

readonly LAB=/run/lab
readonly CLIENT_MAC=02:00:00:00:00:20 GATEWAY_MAC=02:00:00:00:00:01
readonly GATEWAY_V4=192.168.1.1
readonly CLIENT_V6=2001:db8:1::20 GATEWAY_V6=2001:db8:1::1

# A take may change these before it calls lab_start.
CLIENT_V4=192.168.1.20
CLIENT_TTL=64
MTU=1500
CONGESTION_CONTROL=cubic
TCP_TIMESTAMPS=0 # they compress badly, and a sample has to be small
# Every name under a site resolves to that site's addresses.
declare -A SITES=(
    [alder.example]="198.51.100.10"
    [birch.example]="198.51.100.24"
    [cedar.example]="203.0.113.7"
    [hazel.example]="203.0.113.80 2001:db8:2::80"
)

on_client() { ip netns exec client "$@"; }
on_server() { ip netns exec server "$@"; }

# wait_until COMMAND...: retries for up to 20 seconds.
wait_until() {
    local _
    for _ in {1..100}; do
        "$@" && return
        sleep 0.2
    done
    echo "timed out waiting for: $*" >&2
    return 1
}

# lab_start DOWN_KBIT UP_KBIT LEAST_DELAY_MS MOST_DELAY_MS LOSS_PER_THOUSAND
lab_start() {
    if (($$ != 1)); then
        echo "the lab changes mounts and devices, so it only runs under isolate" >&2
        return 1
    fi
    replace_identity
    add_host client "$CLIENT_MAC" "$CLIENT_V4" "$CLIENT_V6"
    add_host server "$GATEWAY_MAC" "$GATEWAY_V4" "$GATEWAY_V6"
    on_client sysctl -q net.ipv4.tcp_timestamps="$TCP_TIMESTAMPS" \
        net.ipv4.ip_default_ttl="$CLIENT_TTL"
    add_routes
    limit_rate client "$1"
    limit_rate server "$2"
    join_with_delay tap-client tap-server "$3" "$4"
    wait_until is_forwarding tap-client
    wait_until is_forwarding tap-server
    drop_at_random "$5"
}

# Hides the machine's name, users and resolver behind made-up ones.
replace_identity() {
    mount -t tmpfs -o mode=755 lab /run
    mkdir "$LAB" "$LAB/etc"
    hostname lab
    echo "127.0.0.1 localhost lab" >"$LAB/etc/hosts"
    printf '%s\n' "nameserver $GATEWAY_V4" "options timeout:1 attempts:5" >"$LAB/etc/resolv.conf"
    printf '%s\n' "passwd: files" "group: files" "hosts: files dns" >"$LAB/etc/nsswitch.conf"
    cat >"$LAB/etc/passwd" <<END
root:*:0:0::$LAB:/bin/sh
sshd:*:100:65534::/run/sshd:/bin/false
student:*:1000:1000::$LAB/files:/bin/sh
nobody:*:65534:65534::/:/bin/false
END
    # An overlay, since /etc/resolv.conf is often a link into the /run that was just hidden.
    mount -t overlay -o "lowerdir=$LAB/etc:/etc" lab /etc
}

# add_host NAME MAC IPV4 IPV6
add_host() {
    local host=$1
    ip netns add "$host"
    ip link add "to-$host" type veth peer name eth0 address "$2" netns "$host"
    ip tuntap add "tap-$host" mode tap
    ip link add "br-$host" type bridge mcast_snooping 0
    ip link set "to-$host" master "br-$host" up
    ip link set "tap-$host" master "br-$host" up
    ip link set "br-$host" up

    # With offloads on, a capture shows 64 kB packets and unfinished checksums.
    ip netns exec "$host" ethtool -K eth0 tx off tso off gso off gro off >/dev/null
    ip -n "$host" address add "$3/24" dev eth0
    ip -n "$host" address add "$4/64" dev eth0 nodad
    ip -n "$host" link set lo up
    ip -n "$host" link set eth0 mtu "$MTU" up
}

# Neighbours are static, so that a lost ARP reply cannot stall a recording. Congestion control is
# named, because the default differs between kernels.
add_routes() {
    local address gateway
    for address in "$GATEWAY_V4" "$GATEWAY_V6"; do
        ip -n client neighbour add "$address" lladdr "$GATEWAY_MAC" dev eth0
    done
    for address in "$CLIENT_V4" "$CLIENT_V6"; do
        ip -n server neighbour add "$address" lladdr "$CLIENT_MAC" dev eth0
        ip -n server route add "$address" dev eth0 congctl "$CONGESTION_CONTROL"
    done
    # shellcheck disable=SC2048  # a site's addresses are separated by spaces
    for address in ${SITES[*]}; do
        if [[ $address == *:* ]]; then gateway=$GATEWAY_V6; else gateway=$GATEWAY_V4; fi
        ip -n server address add "$address" dev lo
        ip -n client route add "$address" via "$gateway" congctl "$CONGESTION_CONTROL"
    done
}

# limit_rate TOWARDS_HOST KBIT
limit_rate() {
    tc qdisc replace dev "to-$1" root tbf rate "$2kbit" burst 6kb latency 150ms
}

# join_with_delay TAP TAP LEAST_MS MOST_MS: in user space, since not every kernel has netem.
join_with_delay() {
    vde_switch --daemon --hub --tap "$1" --sock "$LAB/switch-$1" </dev/null
    wander_delay "$3" "$4" | wirefilter -v "$LAB/switch-$1:tap://$2" >/dev/null &
}

# move_away SITE LEAST_MS MOST_MS: gives an IPv4 site a host of its own, named as the site is, with
# a second delay between it and the gateway.
move_away() {
    local site=$1 address=${SITES[$1]} near=near-${1%%.*} far=far-${1%%.*} tap
    for tap in "$near" "$far"; do
        ip tuntap add "$tap" mode tap
        ip link set "$tap" up
    done
    join_with_delay "$near" "$far" "$2" "$3"
    wait_until has_carrier "$near"
    wait_until has_carrier "$far"

    # Both ends have one hardware address, so that neither has to wait for ARP.
    ip netns add "$site"
    ip link set "$near" netns server address "$GATEWAY_MAC" arp off up
    ip link set "$far" netns "$site" address "$GATEWAY_MAC" arp off up
    on_server sysctl -q net.ipv4.ip_forward=1
    ip -n server address delete "$address/32" dev lo
    ip -n server route add "$address" dev "$near"
    ip -n "$site" address add "$address" dev "$far"
    ip -n "$site" route add "$CLIENT_V4" dev "$far" congctl "$CONGESTION_CONTROL"
}

has_carrier() { [[ $(ip link show dev "$1") == *LOWER_UP* ]]; }

# wander_delay LEAST_MS MOST_MS: commands for wirefilter, with a jitter of a quarter of the delay.
# A fixed delay would line the flows up in stripes, at multiples of the round trip.
wander_delay() {
    local delay=$((($1 + $2) / 2)) step=$((($2 - $1) / 4))
    while echo "delay $delay+$((delay / 4))"; do
        sleep 1
        delay=$((delay + RANDOM % (2 * step + 1) - step))
        delay=$((delay < $1 ? 2 * $1 - delay : delay > $2 ? 2 * $2 - delay : delay))
    done
}

is_forwarding() { [[ $(bridge link show dev "$1") == *"state forwarding"* ]]; }

# drop_at_random PER_THOUSAND: once in each direction, as a packet leaves the delay line.
drop_at_random() {
    nft -f - <<END
table bridge lab {
    chain loss {
        type filter hook forward priority 0
        iifname "tap-*" numgen random mod 1000 < $1 drop
    }
}
END
}

# capture FILE COMMAND...: records the client's TCP and UDP while the command runs on it.
capture() {
    local file=$1 log=$LAB/tcpdump.log tcpdump
    shift
    ip netns exec client tcpdump -i eth0 -n -Z root -B 16384 -c 200000 -w "$file" \
        'tcp or udp' 2>"$log" &
    tcpdump=$!
    wait_until grep -qs "listening on" "$log"
    on_client "$@"
    sleep 3 # for the last connections to close
    kill "$tcpdump"
    wait "$tcpdump"
    if ! grep -q "^0 packets dropped by kernel" "$log"; then
        cat "$log" >&2
        return 1
    fi
}
