# shellcheck shell=bash disable=SC2034
# Where things are, for every script that sources this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
harness=$root/test/harness

# What is built from this checkout, and what all checkouts can share.
checkout_cache=$root/.cache
export PAIMON_FDW_CACHE=${PAIMON_FDW_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/paimon_fdw}
conda_root=$PAIMON_FDW_CACHE/conda

# The first comes from Debian, and the others from conda-forge.
supported_majors=(15 16 17 18)
postgres_major=${supported_majors[0]}

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

# Debian's pg_config on the PATH answers for the newest server, which need not be ours.
find_pg_config() {
	if [[ -z ${PG_CONFIG-} && ${POSTGRES:-$postgres_major} != "$postgres_major" ]]; then
		"$harness/conda-postgres" "$POSTGRES"
		return
	fi
	command -v "${PG_CONFIG:-/usr/lib/postgresql/$postgres_major/bin/pg_config}" ||
		command -v "${PG_CONFIG:-pg_config}" ||
		die "cannot find ${PG_CONFIG:-pg_config}; run test/harness/install-packages server, or set PG_CONFIG"
}

# Where build-extension puts the build of that name, for the server and the checks that are chosen.
build_folder() {
	local folder=$checkout_cache/$1
	[[ ${POSTGRES:-$postgres_major} == "$postgres_major" ]] || folder+=-$POSTGRES
	echo "$folder${SANITIZE:+-sanitized}${ASSERTIONS:+-asserting}"
}

# Holds the named lock until this shell exits.
lock() {
	mkdir -p "$(dirname "$1")"
	exec 9>"$1.lock"
	flock 9
}
