# shellcheck shell=bash
# An office's ordinary traffic, with a few port scans and floods aimed at the lab's own sites.

plan() {
    need ab nmap
    start_take traffic 800
}

# Has the client's kernel list each connection under the group of the program that opened it.
# attacks.py runs scans in group 2001 and floods in 2002, and makes labels.csv from the lists.
# An entry's time left says when it was made.
list_connections() {
    local connection="ip saddr . th sport . ip daddr . th dport . meta l4proto"
    local type="type ipv4_addr . inet_service . ipv4_addr . inet_service . inet_proto"
    on_client nft -f - <<END
table ip launched {
    set normal { $type; flags dynamic, timeout; timeout 1h; size 65535; }
    set scan { $type; flags dynamic, timeout; timeout 1h; size 65535; }
    set flood { $type; flags dynamic, timeout; timeout 1h; size 65535; }
    chain opening {
        meta skgid 2001 add @scan { $connection } accept
        meta skgid 2002 add @flood { $connection } accept
        add @normal { $connection }
    }
    chain output {
        type filter hook output priority 0
        tcp flags & (syn | ack) == syn jump opening
        udp dport 53 jump opening
    }
}
END
}

# Some ports do not answer at all. The other closed ones refuse.
add_firewall() {
    on_server nft -f - <<END
table ip firewall {
    chain input {
        type filter hook input priority 0
        tcp dport { 23, 135, 139, 445, 3389, 5222, 8883 } drop
    }
}
END
}

take() {
    lab_start 20000 8000 5 25 4
    start_servers
    add_firewall
    list_connections
    record attacks
}
