#!/usr/bin/env bash
# Make the shipped weights and coefficients:  scripts/train_shipped.sh DATA [PART...]
# Each part relies on those before it, and an interrupted one resumes.
set -euo pipefail
root=$(dirname "$0")/..
shipped=$root/src/napari_vesselcrf/model/shipped
index=("$1/index.csv" --measurements "$root/scripts/measurements.csv")
both=("$1/clinic.csv" "${index[@]}" --threads 1 ${STEPS:+--steps "$STEPS"})
shift

# leave_one_out.sh sets LEAVE_OUT, OUT and STEPS.
shares() { printf -- '--share=%s\n' "$@" | grep -v "=${LEAVE_OUT:-}="; }

anatomy() {
    vesselcrf train "${both[@]}" --kind disc --out "$shipped/anatomy.onnx" $(shares \
        HRF=50 DRIVE=35 STARE=30 CHASE_DB1=20 ARIA=120 PALM=220 ORDS=60 GAMMA=130 \
        DeepDRiD=300 ORVS=10)
}

network() {
    vesselcrf train "${both[@]}" --kind network --out "${OUT:-$shipped/network.onnx}" $(shares \
        HRF=70 DRIVE=45 STARE=30 CHASE_DB1=25 ARIA=22 ORVS=18 \
        DeepDRiD=50 PALM=25 GAMMA=20 ORDS=5)
}

# The few held-back photographs choose the threshold poorly, and coarse labels should not choose it.
threshold() {
    vesselcrf train "${index[@]}" --threads 1 --kind threshold --out "$shipped/network.onnx" \
        $(shares HRF=70 DRIVE=45 STARE=30 CHASE_DB1=25)
}

classes() {
    vesselcrf train "${both[@]}" --kind classes --out "${OUT:-$shipped/classes.onnx}" $(shares \
        HRF=50 DRIVE=42 AVRDB=8 \
        STARE=4 CHASE_DB1=6 ARIA=10 ORVS=14 ORDS=10 GAMMA=20 DeepDRiD=26 PALM=10)
}

gradability() {
    vesselcrf train "${both[@]}" --kind gradability --set DeepDRiD --out "$shipped/gradability.json"
}

estimators() {
    vesselcrf calibrate "${index[@]}" --set DRIVE --set STARE --set ARIA --set CHASE_DB1 \
        --out "$shipped/estimators.json"
}

paper() {
    vesselcrf train "${index[@]}" --set HRF --threads 1 --out "$shipped/paper.json"
}

for part in ${@:-anatomy network threshold classes gradability estimators paper}; do "$part"; done
