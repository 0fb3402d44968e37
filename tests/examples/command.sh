#!/bin/sh
# Runs the cufactor-solve that is the argument on good and bad files.
set -eu
program=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# write FILE KIND LINE...
write() {
  file=$1 kind=$2
  shift 2
  printf '%s\n' "%%MatrixMarket matrix $kind" "$@" >"$file"
}
fail() {
  echo "FAILED: $*"
  cat log
  exit 1
}
# solves FILE RHS NUMBER...: the solution has these numbers.
solves() {
  file=$1 rhs=$2
  shift 2
  "$program" "$file" --rhs "$rhs" --output x.mtx >log 2>&1 || fail "$file was refused"
  grep -q '^backward error: [0-9]' log || fail "$file: no backward error"
  grep -v '^%' x.mtx | tail -n +2 | tr -s ' \n' '\n' | awk -v expected="$*" '
    BEGIN { count = split(expected, numbers) }
    { difference = $1 - numbers[NR]; if (difference * difference > 1e-24) wrong = 1 }
    END { exit wrong || NR != count }' || fail "$file: the solution is $(cat x.mtx)"
}
# refuses CAUSE ARGUMENT...
refuses() {
  cause=$1
  shift
  status=0
  "$program" "$@" >log 2>&1 || status=$?
  [ "$status" -eq 1 ] && grep -q "$cause" log || fail "$* should have been refused with '$cause'"
}

write b.mtx 'array real general' '2 1' 4 7
write symmetric.mtx 'coordinate real symmetric' '% a comment' '2 2 3' '1 1 2' '2 1 1' '2 2 3'
write general.mtx 'coordinate integer general' '2 2 4' '1 1 2' '2 1 1' '1 2 1' '2 2 3'
write array.mtx 'array real symmetric' '2 2' 2 1 3
write upper.mtx 'Coordinate REAL Symmetric' '' '2 2 3' '' '1 1 2' '1 2 1' '2 2 3' ''
sed 's/$/\r/' symmetric.mtx >crlf.mtx
printf '\357\273\277' | cat - symmetric.mtx >bom.mtx
printf '%s' "$(cat symmetric.mtx)" >unended.mtx
tr '\n' '\r' <symmetric.mtx >cr.mtx
tr '[:lower:]' '[:upper:]' <symmetric.mtx >capitals.mtx
{ echo && sed 's/^/ /; s/ /\t/g' symmetric.mtx; } >indented.mtx
write fortran.mtx 'coordinate real symmetric' "$(printf '%%%3000s' '1 2')" '2 2 3' '1 1 0.2D+01' '2 1 +10d-1' '2 2 3'
for file in symmetric general array upper crlf bom unended cr capitals indented fortran; do
  solves $file.mtx b.mtx 1 2
done

write two.mtx 'coordinate real general' '2 2 3' '1 1 2' '2 1 1' '2 2 5'
solves symmetric.mtx two.mtx 1 0 -1 2
write hermitian.mtx 'coordinate complex hermitian' '2 2 3' '1 1 2 0' '2 1 0 1' '2 2 3 0'
write z.mtx 'array complex general' '2 1' '2 -2' '6 1'
solves hermitian.mtx z.mtx 1 0 2 0
write pattern.mtx 'coordinate pattern symmetric' '2 2 2' '2 1' '2 2'
solves pattern.mtx b.mtx 5 6
grep -q Laplacian log || fail 'a pattern was solved without saying how'
"$program" symmetric.mtx >log || fail 'no right-hand side was made'

refuses 'not symmetric' two.mtx
write complex.mtx 'coordinate complex symmetric' '2 2 3' '1 1 2 0' '2 1 0 1' '2 2 3 0'
refuses 'not Hermitian' complex.mtx
head -n -1 symmetric.mtx >short.mtx
refuses truncated short.mtx
printf '2 2' | cat short.mtx - >torn.mtx
refuses truncated torn.mtx
echo '1 1 5' | cat symmetric.mtx - >long.mtx
refuses 'more entries' long.mtx
echo '1 2 3' >text.mtx
refuses 'not a Matrix Market file' text.mtx
: >empty.mtx
refuses empty empty.mtx
refuses 'No such file' absent.mtx
refuses square b.mtx
write range.mtx 'coordinate real symmetric' '2 2 2' '1 1 2' '3 1 1'
refuses 'out of range' range.mtx
write huge.mtx 'coordinate real symmetric' '999999999999 999999999999 1' '1 1 1'
refuses 'too large' huge.mtx
write lonely.mtx 'coordinate pattern symmetric' '2000000000 2000000000 1' '1 1'
refuses 'too large' lonely.mtx
write vast.mtx 'array real general' '40000 40000' 1
refuses truncated vast.mtx
write comma.mtx 'array real general' '1 1' '2,5'
refuses "line 3: '2,5' is not a number" comma.mtx
iconv -t utf-16 symmetric.mtx >wide.mtx
refuses UTF-16 wide.mtx
refuses directory .
write indefinite.mtx 'coordinate real symmetric' '2 2 3' '1 1 1' '2 1 5' '2 2 1'
refuses 'not positive definite' indefinite.mtx
write tall.mtx 'array real general' '3 1' 1 2 3
refuses '2 rows' symmetric.mtx tall.mtx
refuses 'cannot write' symmetric.mtx --output /dev/full

"$program" symmetric.mtx --picture p.png >log 2>&1 && head -c 4 p.png | grep -aq PNG || fail 'no picture'
refuses 'No such file' symmetric.mtx --picture absent/p.png
script -qec "$program symmetric.mtx" /dev/null >log 2>&1 && grep -q '#] 100%' log || fail 'no progress bar on a terminal'
