# SPDX-License-Identifier: MIT OR GPL-2.0-only
# shellcheck shell=bash
#
# The sandbox, hosts and narration that scripts/demo is played with.

# shellcheck source=scripts/common.sh
. "${scripts:?}/common.sh"

bold='' dim='' green='' plain=''
if [[ -t 1 && -z ${NO_COLOR-} ]]; then
	bold=$'\e[1m' dim=$'\e[2m' green=$'\e[32m' plain=$'\e[0m'
fi

# The narration has a descriptor of its own, so that it stays out of the commands' pipes.
exec {narration}>&1

# Starts the script again as process 1 of new namespaces. The kernel frees all that it makes in
# them when it exits, however it exits.
enter_sandbox() {
	local binary

	binary=$(realpath -m "${BUILD:-$scripts/../build}/bloomxdp")
	((EUID == 0)) || die "loading BPF programs takes root; run: sudo make demo"
	[[ -x $binary ]] || die "$binary is not built; run: sudo make demo"
	[[ $$ == 1 && -v BLOOMXDP_DEMO_SANDBOX ]] || BLOOMXDP_DEMO_SANDBOX=1 \
		exec unshare --mount --net --pid --mount-proc --kill-child "$0"

	# Process 1 ignores the signals that it has no handler for.
	trap 'exit 130' INT
	mount -t bpf bpf /sys/fs/bpf
	mount -t tmpfs tmpfs /run
	mkdir -p /run/demo/bin
	ln -s "$binary" /run/demo/bin/
	ln -s "$("$scripts/find-bpftool")" /run/demo/bin/bpftool
	export PATH=/run/demo/bin:$PATH BLOOMXDP_STATE_DIR=/run/demo/state LC_ALL=C.UTF-8
	# The user's proxy and settings for curl and dig do not apply to these hosts.
	export HOME=/run/demo no_proxy='*'
	cd /run/demo || exit
}

add_host() {
	ip netns add "$1"
	ip -n "$1" link set lo up
}

connect() {
	local host=$1 address=$2

	ip -n "$host" address add "$address/32" dev eth0
	ip -n "$host" link set eth0 up
	ip -n "$host" route replace default dev eth0
}

step() {
	printf '\n%s\n' "$bold# $*$plain" >&"$narration"
}

prompt() {
	printf '%s\n' "$dim$1\$$plain $2" >&"$narration"
}

good() {
	printf '%s\n' "${green}ok:$plain $*" >&"$narration"
}

# Shows a command and runs it on a host. `ip netns exec` would hide bpffs, and so lose the pins.
on() {
	local host=$1

	shift
	prompt "$host" "$*"
	nsenter --net="/run/netns/$host" "$@"
}

# Leaves a server running on a host, out of sight.
start() {
	nsenter --net="/run/netns/$1" "${@:2}" &>"$2.log" &
}

await_port() {
	local host=$1 port=$2 tries=200

	until [[ $(ss --net "$host" -Hlt "sport = $port") ]]; do
		((--tries)) || die "nothing listens on port $port of $host:"$'\n'"$(cat ./*.log)"
		sleep 0.05
	done
}
