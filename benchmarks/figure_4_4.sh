#!/usr/bin/env bash
# Figure 4.4's scores from raw text, with the stock tools alone. The settings come as variables.
set -euo pipefail
rm -rf stock && mkdir stock && cd stock
in_parallel() { xargs -P "$CORES" -L 1 bash -euo pipefail -c "$1 \"\$@\"" -; }
each_text() { printf '%s\n' {train,test,valid}" "{en,cs}; }

tokenise() { sacremoses -q -l "$2" -j 1 normalize tokenize -a <"../$1.$2" >"$1.tokens.$2"; }
segment() { subword-nmt apply-bpe -c codes <"$1.tokens.$2" >"$1.$2"; }

# The lines of $1 whose target in the split $2 has more than $3 and at most $4 subwords.
in_bin() { awk -v low="$3" -v high="$4" 'NR == FNR { n[FNR] = NF; next } n[FNR] > low && n[FNR] <= high' "$2.cs" "$1"; }

one_model() {
  local name=$1 updates=$4 low=0 high
  mkdir "$name"
  for language in en cs; do in_bin "train.$language" train "$2" "$3" >"$name/train.$language"; done
  fairseq-preprocess -s en -t cs --trainpref "$name/train" --validpref few --testpref test \
    --joined-dictionary --srcdict all/dict.en.txt --destdir "$name/bin"
  fairseq-train "$name/bin" $TRAINING --max-update "$updates" --save-dir "$name" \
    --validate-interval 9999 --save-interval 9999 --eval-bleu --eval-bleu-args '{"beam": 1, "max_len_b": 60}' \
    --eval-bleu-remove-bpe --eval-bleu-detok moses
  fairseq-generate "$name/bin" --path "$name/checkpoint_last.pt" $SEARCH --remove-bpe |
    grep ^H- | sort -V | cut -f 3 | sacremoses -q -l cs -j 1 detokenize >"$name/output"
  for high in $BINS; do
    sacrebleu "reference-$high" -m bleu chrf ter -b -w 4 -f json \
      < <(in_bin "$name/output" test $low "$high") >"$name/scores-$high"
    low=$high
  done
}
export -f tokenise segment in_bin one_model

each_text | in_parallel tokenise
cat train.tokens.{en,cs} | subword-nmt learn-bpe -s "$MERGES" >codes 2>/dev/null
each_text | in_parallel segment
for language in en cs; do head -n "$VALID_SIZE" "valid.$language" >"few.$language"; done
fairseq-preprocess -s en -t cs --trainpref train --joined-dictionary --dict-only --destdir all

{
  echo "full 0 9999 $FULL_UPDATES"
  low=0
  for high in $BINS; do
    in_bin ../test.cs test $low "$high" >"reference-$high"
    echo "$high $low $high $UPDATES"
    low=$high
  done
} | in_parallel one_model
