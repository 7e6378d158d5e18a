# Shared by ./run and ./check, which set $root.

find_python() {
  local python
  for python in python3 python3.{14,13,12,11}; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  echo "goodlearner needs Python 3.11 or newer on the PATH." >&2
  return 1
}

# Installs the project, with the extra named in $1, in the versions of constraints.txt, unless it is already.
ensure_venv() {
  local stamp="$root/.venv/installed${1:+-$1}" python wanted
  wanted="$root $(cat "$root"/{pyproject.toml,constraints.txt} | cksum)"
  [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
  python=$(find_python)
  echo "Installing goodlearner into .venv (a minute or two) ..." >&2
  "$python" -m venv "$root/.venv"
  "$root/.venv/bin/python" -m pip install --quiet --quiet --constraint "$root/constraints.txt" --editable "$root${1:+[$1]}"
  echo "$wanted" | tee "$root/.venv/installed" >"$stamp"
}
