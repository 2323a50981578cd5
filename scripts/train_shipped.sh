#!/usr/bin/env bash
# Make every shipped weight and coefficient:  scripts/train_shipped.sh DATA/index.csv
# The order matters: proposals need both networks, and the paper model needs the estimators.
set -euo pipefail
root=$(dirname "$0")/..
shipped=$root/src/napari_vesselcrf/model/shipped
data=("$1" --measurements "$root/scripts/measurements.csv")

vesselcrf train "${data[@]}" --kind disc --threads 1 --out "$shipped/disc.onnx"
vesselcrf train "${data[@]}" --kind network --threads 1 --out "$shipped/network.onnx"
vesselcrf calibrate "${data[@]}" --set DRIVE --set STARE --set ARIA --set CHASE_DB1 \
    --out "$shipped/estimators.json"
vesselcrf train "${data[@]}" --set HRF --threads 1 --out "$shipped/paper.json"
