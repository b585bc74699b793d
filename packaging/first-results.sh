# shellcheck shell=bash disable=SC2154
# Times an installed program's first result of each job in jobs.txt against a later one.

# time_job RUN FOLDER CACHE JOB: prints the milliseconds. No run gets another's descriptions.
time_job() {
    local start said
    rm -rf "$2/out" "$3"/{descriptions.sqlite*,indexes}
    install -d -m 777 "$2/out"
    start=$(date +%s%3N)
    said=$("$1" "$4" 2>&1 </dev/null) || fail "FAILED: $4"$'\n'"$said"
    echo $(($(date +%s%3N) - start))
}

# first_results RUN FOLDER CACHE: RUN takes a job and runs it in FOLDER, a copy of the samples.
# Each first run finds CACHE as it is now, which should be as the installer left it.
first_results() {
    local job first later slow=0
    mkdir -p "$3" && mv "$3" "$3.installed"
    printf '%8s %8s  %s\n' first later "(whole commands, in ms)"
    while read -r job; do
        for _ in 1 2 3; do # a busy computer can slow any one run
            rm -rf "$3" && cp -a "$3.installed" "$3"
            first=$(time_job "$@" "$job")
            compiled_nothing "$3" || fail "FAILED: this compiled kernels: $job"
            later=$(time_job "$@" "$job")
            ((first > 2 * later)) || break
        done
        ((first <= 2 * later)) || slow=$((slow + 1))
        printf '%8d %8d  %s\n' "$first" "$later" "$job"
        cp -r "$2/out/." "$2"
    done <"$checkout/packaging/jobs.txt"
    check "each first result took at most twice the time of a later one" test $slow = 0
}
