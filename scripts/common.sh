# SPDX-License-Identifier: MIT OR GPL-2.0-only
# shellcheck shell=bash
#
# Shared by the scripts in this directory.

PATH=$PATH:/usr/sbin:/sbin

warn() {
	echo "${0##*/}: $*" >&2
}

die() {
	warn "$@"
	exit 1
}

usage() {
	echo "usage: $0 $*" >&2
	exit 2
}

# apt-get update cannot wait for its lock, which a new machine's own updater often holds.
refresh_package_lists() {
	local output attempt

	for attempt in {1..60}; do
		output=$(LC_ALL=C apt-get -qq update 2>&1) && return
		[[ $output == *'Could not get lock'* ]] || break
		((attempt > 1)) || warn "waiting for another apt to finish"
		sleep 5
	done
	warn "going on with the old package lists: $output"
}
