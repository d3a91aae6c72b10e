# SPDX-License-Identifier: MIT OR GPL-2.0-only
# shellcheck shell=bash
#
# Commands, options and the kinds of their values are read from --help.

_bloomxdp_words() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -P "${2-}" -- "${cur#"${2-}"}")
}

_bloomxdp_value() {
	case $1 in
	LIST | FILE* | CAPTURE) _filedir ;;
	MODE) _bloomxdp_words 'auto native generic tc' ;;
	OPTION) _bloomxdp_words 'approximate bogons silent outbound allow-replies mark flag allow snapshot' ;;
	IFACE) _bloomxdp_words "$(sed -n 's/:.*//p' /proc/net/dev)" "${cur%"${cur##*,}"}" ;;
	esac
}

# Prints the kind of value that an option takes, if it takes one.
_bloomxdp_kind_of_option() {
	local option=$1

	[[ $option != -o ]] || option=--output
	[[ $option =~ ^--[a-z-]+$ && $help =~ $'\n  '$option\ ([A-Z|]+) ]] && echo "${BASH_REMATCH[1]}"
}

# Follows the usage line up to the cursor. An operand that ends in ... repeats.
_bloomxdp_kind_of_operand() {
	local at

	# shellcheck disable=SC2046 # Each word is one operand.
	set -- $(sed -nE '/^Usage:/ { s/[][]|,IFACE\.\.\.//g; s/^Usage: \S+ \S+//p }' <<<"$help")
	for ((at = 2; at < cword; at++)); do
		if _bloomxdp_kind_of_option "${words[at]}" >/dev/null; then
			((at++))
		elif [[ ${words[at]} != -?* && ${1-} != *... ]]; then
			shift
		fi
	done
	echo "${1%...}"
}

_bloomxdp() {
	local cur prev words cword program help kind
	# shellcheck disable=SC2034 # _init_completion sets it.
	local split

	_init_completion -s -n : || return
	program=${words[0]/#\~\//$HOME/}
	if ((cword == 1)) || [[ $cword == 2 && $prev == help ]]; then
		_bloomxdp_words "$("$program" --help 2>/dev/null |
			sed -nE '/^Examples?:/,/^$/d; s/^  ([a-z]+) .*/\1/p') --help --version"
		return
	fi

	help=$("$program" "${words[1]}" --help 2>/dev/null) || return
	if kind=$(_bloomxdp_kind_of_option "$prev"); then
		_bloomxdp_value "$kind"
	elif [[ $cur == -* ]]; then
		_bloomxdp_words "$(sed -nE 's/^  (--[a-z-]+) .*/\1/p' <<<"$help")"
	else
		_bloomxdp_value "$(_bloomxdp_kind_of_operand)"
	fi
}

complete -F _bloomxdp bloomxdp
