# Reads lines of "NAME SECOND DESCRIPTORS KIB". It compares each process's last quarter with its second, since the first
# is warm-up, and fails if one has grown.
def median: sort | .[length / 2 | floor];
def quarter($index): .[length * $index / 4 | floor:length * ($index + 1) / 4 | floor]
  | {descriptors: map(.[2] | tonumber) | median, kib: map(.[3] | tonumber) | median};
# A garbage collector resizes its heap in large steps.
def allowed_kib: if .name | test("^(csharp|typescript)") then .early.kib * 1.2 + 4096 else .early.kib * 1.05 + 1024 end;

[inputs | split(" ")] | group_by(.[0]) | map({name: .[0][0], early: quarter(1), late: quarter(3)})
| (.[] | "\(.name): \(.early.kib) to \(.late.kib) KiB, \(.early.descriptors) to \(.late.descriptors) descriptors"),
  (map(select(.late.kib > allowed_kib or .late.descriptors > .early.descriptors + 4) | .name)
   | select(length > 0) | "These have grown: \(join(", "))\n" | halt_error(1))
