# The host's side of the ssh action, in POSIX sh. The caller sets $key, the name of
# the attempt, and calls start, report, output or release. The attempt's folder holds:
#
#   pid             a link to the supervisor's process id; making it is the claim to run
#   stdout, stderr  the command's output
#   exit            a link to its exit code
#   released        there once nothing may run any more

root=$HOME/.howdah/ssh-1
dir=$root/$key

fail() {
	echo "$1" >&2
	exit 1
}

make_dir() {
	(umask 077 && mkdir -p "$dir") || exit 1
}

# start CALLBACK BYTES PROGRAM [ARGUMENT...] runs the command unless it has run, and reports.
start() {
	callback=$1 bytes=$2
	shift 2
	if [ ! -L "$dir/pid" ] && [ ! -e "$dir/released" ]; then
		processes >/dev/null
		make_dir
		cat >"$dir/run.$$" <<-'END' || exit 1
			dir=${0%/*} callback=$1
			shift
			ln -s $$ "$dir/pid" || exit
			[ ! -e "$dir/released" ] || exit
			exec >/dev/null 2>&1
			(exec "$@") >>"$dir/stdout" 2>>"$dir/stderr"
			ln -s $? "$dir/exit"
			[ -z "$callback" ] || exec curl -s -m 10 -X POST "$callback"
		END
		detach=$(command -v setsid || echo nohup)
		# This waits until the supervisor has made its claim and let go of its output.
		complaint=$(HOWDAH_ATTEMPT="$key;" "$detach" sh "$dir/run.$$" "$callback" "$@" 2>&1 &)
		[ -L "$dir/pid" ] || fail "cannot start the command: $complaint"
	fi
	report "$bytes"
}

# report BYTES prints "PID STATE", where STATE is running, lost or the exit code.
# After success come the first BYTES of stdout, and after failure the end of stderr.
report() {
	pid=$(readlink "$dir/pid")
	if [ ! -L "$dir/exit" ]; then
		table=$(processes) || exit 1
		if [ -n "$(supervisor)" ]; then
			echo "$pid running"
			return
		fi
	fi
	state=$(readlink "$dir/exit") || state=lost
	echo "$pid $state"
	if [ "$state" != 0 ]; then
		[ ! -f "$dir/stderr" ] || last 2000 "$dir/stderr" || :
	elif [ "$1" != 0 ]; then
		head -c "$1" "$dir/stdout"
	fi
}

# last BYTES FILE prints the end of a file. It marks a cut, so that the rest of a password there is masked.
last() {
	if [ $(($(wc -c <"$2"))) -gt "$1" ]; then
		printf '\342\200\246'
		tail -c $(($1 - 3)) "$2"
	else
		cat "$2"
	fi
}

# output BYTES prints the end of each stream.
output() {
	for stream in stdout stderr; do
		if [ -s "$dir/$stream" ]; then
			echo "--- $stream ---"
			last "$1" "$dir/$stream"
			[ -z "$(tail -c 1 "$dir/$stream")" ] || echo
		fi
	done
}

# release BYTES DAYS OUTCOME ends the attempt's processes, unless the OUTCOME is ok. It cuts
# each stream to its last BYTES, and removes the folders of attempts that were released DAYS ago.
release() {
	make_dir
	# A supervisor claims and then looks here, so one of us sees the other.
	touch "$dir/released" || exit 1
	pid=$(readlink "$dir/pid")
	members= round=0
	while [ "$3" != ok ]; do
		table=$(processes) || exit 1
		members=$(family)
		[ -n "$members" ] || break
		case $round in
		0) kill -TERM $members 2>/dev/null ;;
		5 | 6 | 7) kill -KILL $members 2>/dev/null ;;
		8) fail "cannot end the processes $members" ;;
		esac
		round=$((round + 1))
		[ $round = 1 ] || sleep 1
	done
	rm -f "$dir"/run.*
	for file in "$dir/stdout" "$dir/stderr"; do
		if [ -f "$file" ] && [ $(($(wc -c <"$file"))) -gt "$1" ]; then
			last "$1" "$file" >"$file.$$" && mv "$file.$$" "$file"
		fi
	done
	find "$root/." ! -name . -prune -type d -mtime +"$2" | while read -r old; do
		[ ! -e "$old/released" ] || rm -rf "$old"
	done
	return 0
}

processes() {
	COLUMNS=4096 ps -A -o pid= -o ppid= -o pgid= -o stat= -o args= || fail "the ssh action needs ps on its host"
}

# supervisor prints $pid if, in $table, that is still the supervisor: ids are reused.
supervisor() {
	printf '%s\n' "$table" | awk -v pid="$pid" -v script="/$key/run." '$1 == pid && index($0, script) { print $1 }'
}

# family prints the supervisor, the $members found before, and on Linux whatever has
# inherited the attempt's mark, with their process groups and their descendants.
family() {
	marked=$(grep -lsF "HOWDAH_ATTEMPT=$key;" /proc/[0-9]*/environ | tr -cs 0-9 ' ')
	printf '%s\n' "$table" | awk -v seeds="$(supervisor) $members $marked" '
		$4 !~ /^Z/ { parent[$1] = $2; group[$1] = $3 }
		END {
			n = split(seeds, list)
			for (i = 1; i <= n; i++) seed[list[i]] = 1
			do {
				grown = 0
				for (p in parent) {
					if (!(p in found) && (p in seed || parent[p] in found || group[p] in groups)) {
						found[p] = grown = 1
						if (group[p] > 1) groups[group[p]] = 1
						printf "%s ", p
					}
				}
			} while (grown)
		}'
}
