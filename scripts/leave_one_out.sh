#!/usr/bin/env bash
# Train without a set, and score on its test rows:
#   scripts/leave_one_out.sh DATA FOLDER STEPS network|classes SET
set -euo pipefail
here=$(dirname "$0")
model=$2/$4_without_$5.onnx
LEAVE_OUT=$5 OUT=$model STEPS=$3 "$here/train_shipped.sh" "$1" "$4"
if [ "$4" = network ]; then
    vesselcrf evaluate "$1/index.csv" --set "$5" --automatic --threads 1 --model "$model" | tail -n 1
else
    python "$here/../benchmarks/accuracy.py" "$1" classes --classes "$model" | grep "^$5"
fi
