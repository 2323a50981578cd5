#!/usr/bin/env bash
# Train without each set in turn, and score on its test rows:
#   scripts/leave_one_out.sh DATA/index.csv FOLDER [STEPS]
set -euo pipefail
for left_out in DRIVE STARE CHASE_DB1; do
    sets=()
    for name in HRF DRIVE STARE CHASE_DB1 ARIA; do
        [ "$name" = "$left_out" ] || sets+=(--set "$name")
    done
    model=$2/without_$left_out.onnx
    vesselcrf train "$1" --measurements "$(dirname "$0")/measurements.csv" "${sets[@]}" \
        --kind network --steps "${3:-3000}" --threads 1 --out "$model"
    vesselcrf evaluate "$1" --set "$left_out" --automatic --threads 1 --model "$model" | tail -n 1
done
