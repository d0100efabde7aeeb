# Completion of perfline for bash. builtin/completion.h describes the answers.
# shellcheck shell=bash

_perfline() {
	local line=${COMP_LINE:0:COMP_POINT} words answer action

	# COMP_WORDS is split at = and :, which options and events hold.
	# The dot keeps a last word that is empty.
	# shellcheck disable=SC2162 # a backslash quotes a space
	read -a words <<<"$line."
	words[-1]=${words[-1]%.}
	mapfile -t answer < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)

	COMPREPLY=()
	case ${answer[0]:-} in
	words)
		answer=("${answer[@]:1}")
		COMPREPLY=("${answer[@]%%$'\t'*}")
		return
		;;
	files) action="file" ;;
	folders) action="directory" ;;
	programs) action="command" ;;
	*) return ;;
	esac
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen -A "$action" -- "$2")
}

complete -F _perfline perfline
