# What docs/publish.py makes for the manual.

# Seeds count from 101, because those below were used for tuning and for earlier criteria. A claim's number of
# seeds is fixed here before it is run. It is three where the effect was large on those seeds, and more where
# it lay near the claim's limit. A target belongs to the first run that asks for it, unless a run has a `prefix`.
runs:
  # Those that judge claims.
  - {targets: [table_4_1], seeds: 6}
  - {targets: [figure_4_4, figure_4_8, figure_4_9], seeds: 3, config: {preset: desktop}}
  - {targets: [figure_4_12], seeds: 3, config: {preset: desktop}}
  - {targets: [figure_4_17], seeds: 3}
  - {targets: [table_5_1], seeds: 4, config: {preset: desktop}}
  - {targets: [figure_5_6], seeds: 5}
  - {targets: [second_table_5_3, second_table_5_4], seeds: 3}
  - {targets: [figure_6_3, figure_6_5, figure_6_6], seeds: 3}
  - {targets: [figure_6_7, figure_6_11], seeds: 7}
  - {targets: [slides_forgetting], seeds: 3}
  - {targets: [slides_composition], seeds: 8}
  - {targets: [slides_heads, slides_oracle], seeds: 3}
  # The thesis's open questions.
  - {targets: [transliteration], seeds: 3, config: {plugins: [examples/outlooks/transliteration.py]}}
  - {targets: [module_clusters, module_cluster_examples], seeds: 3, config: {plugins: [examples/outlooks/module_clusters.py]}}
  - {targets: [modular_forgetting], seeds: 3, config: {plugins: [examples/outlooks/modular_forgetting.py]}}
  - {targets: [zero_shot], seeds: 3, config: {plugins: [examples/outlooks/zero_shot.py]}}
  # The rest of the gallery.
  - {targets: [figure_4_4], seeds: 3, prefix: laptop}
  - {targets: [figure_5_3], seeds: 4, config: {preset: desktop}}
  - targets: [table_4_2, figure_4_5, figure_4_6, figure_4_7, figure_4_10, figure_4_11, figure_4_13, figure_4_14, figure_4_15, figure_5_2]
    seeds: 1
    config: {preset: desktop}
  - {targets: [table_4_1], seeds: 1, prefix: thesis, config: {preset: thesis, strings: {joint: false}}}
  - {targets: [baseline], seeds: 1, prefix: transformer-tiny, file: examples/transformer_tiny.yaml}
  - {targets: [all, second_opinion], seeds: 3}

# The second corpus decides these claims. On software, the models of the new languages stay under 5 BLEU.
second_corpus_decides: [RQ2.3]

# A command prints a CSV, and is run again when it changes or one of its `revisions` is raised.
# $DATA is the folder that you give with --data. It holds these, each in plain text:
#   judged.tar.xz  real systems' outputs with people's judgements, as benchmarks/judged.py says
#   multi30k  multi30k/dataset at a3d2e0d (Elliott et al., 2016 and 2017)
#   newstest  WMT's news test sets for English and Czech (Bojar et al., 2013 to 2018)
#   ntrex     MicrosoftTranslator/NTREX at 8561f6a (Federmann et al., 2022)
#   pud       UD Czech-PUD and Universal NER's English-PUD (Mayhew et al., 2024), as benchmarks/tagger.py says
#   wmt22     wmt-conference/wmt22-news-systems at 20240a2 (Kocmi et al., 2022)
benchmarks:
  judged:
    revisions: [Probing]
    command: |
      judged=$(mktemp -d) && tar -xf "$DATA/judged.tar.xz" -C "$judged"
      python benchmarks/judged.py "$judged" "$DATA/ntrex"
  zoo_ntrex:
    revisions: [Probing]
    command: |
      text="$DATA/ntrex/newstest2019"
      python benchmarks/zoo.py en="$text-src.eng.txt" cs="$text-ref.ces.txt" de="$text-ref.deu.txt" \
        eu="$text-ref.eus.txt" te="$text-ref.tel.txt" zh="$text-ref.zho-CN.txt"
  zoo_wmt22:
    revisions: [Probing]
    command: |
      text="$DATA/wmt22/generaltest2022.en-cs"
      python benchmarks/zoo.py en="$text.src.en" cs="$text.ref.B.cs" --other cs="$text.hyp.CUNI-Transformer.cs"
  zoo_multi30k:
    revisions: [Probing]
    command: |
      text="$DATA/multi30k/test_2016_flickr"
      python benchmarks/zoo.py en="$text.en" fr="$text.fr"
  zoo_pud:
    revisions: [Probing]
    command: python benchmarks/zoo.py en="$DATA/pud/pud.en" cs="$DATA/pud/pud.cs"
  alarms:
    revisions: [Probing]
    command: |
      text="$DATA/wmt22/generaltest2022.en-cs"
      python benchmarks/alarms.py en="$text.src.en" cs="$text.ref.B.cs" cs="$text.hyp.CUNI-Transformer.cs" --systems 50
  wmt22:
    revisions: [Evaluation]
    command: |
      text="$DATA/wmt22/generaltest2022.en-cs"
      python benchmarks/scores.py "$text.hyp.CUNI-Transformer.cs" "$text.ref.B.cs" cs
  tagger:
    revisions: [Entities]
    environment: tagger
    command: python benchmarks/tagger.py "$DATA/pud"
  finetuning:
    revisions: [Fisher, Model.replay]
    environment: transformers-cpu
    command: |
      folder=results/finetuning && mkdir -p $folder
      for side in en de; do
        cp -f "$DATA/multi30k/train.$side" $folder && cp -f "$DATA/multi30k/test_2016_flickr.$side" $folder/test.$side
      done
      echo seed,method,old_chrf,old_loss,new_chrf,new_loss
      for seed in 11 12 13; do
        python examples/finetune_t5.py $folder --seed $seed | sed -E "1d; s/ {2,}/,/g; s/^/$seed,/"
      done
  probes:
    revisions: [Model, Probing]
    page: results/probe/probes.html
    command: |
      goodlearner run figure_4_4 >&2
      paste results/laptop/corpora/software-de-long/test.{en,de} | grep -P '^(\S+ ){5,}\S+\.\t' > results/pairs.tsv
      cut -f1 results/pairs.tsv > results/test.en && cut -f2 results/pairs.tsv > results/test.de
      goodlearner probe hf:google-t5/t5-small software-de-long \
        --languages en de --source results/test.en --reference results/test.de --limit 96 >&2
      cat results/probe/probes.csv
  cure_t5:
    revisions: [Probing]
    command: |
      text=$(mktemp) && head -n 2200 "$DATA/newstest/newstest2013.eng" >"$text"
      python benchmarks/cure.py google-t5/t5-small "$text" "$DATA"/ntrex/newstest2019-{src.eng,ref.deu}.txt "$DATA"/multi30k/test_2016_flickr.{en,fr} 101 102
  cure_flan_t5:
    revisions: [Probing]
    command: |
      text=$(mktemp) && head -n 2200 "$DATA/newstest/newstest2013.eng" >"$text"
      python benchmarks/cure.py google/flan-t5-small "$text" "$DATA"/ntrex/newstest2019-{src.eng,ref.deu}.txt "$DATA"/multi30k/test_2016_flickr.{en,fr} 101 102
  encoder_speed:
    revisions: [Probing]
    command: python benchmarks/encoder_speed.py "$DATA"/ntrex/newstest2019-{src.eng,ref.deu}.txt
  hugging_face_speed:
    revisions: [Probing]
    environment: transformers-cpu
    command: |
      inputs=$(mktemp)
      PYTHONPATH=workflow "$GOODLEARNER_PYTHON" benchmarks/probe_inputs.py "$DATA/ntrex/newstest2019-src.eng.txt" 96 >"$inputs"
      OMP_NUM_THREADS=1 python benchmarks/inside/hugging_face_speed.py "$inputs" google/flan-t5-small HuggingFaceTB/SmolLM2-135M-Instruct
  scaling:
    revisions: [Cleaned, Tokenized, Vocabulary, Encoded]
    command: python benchmarks/scaling.py 2000000
  tfidf:
    revisions: [Ranking]
    command: python benchmarks/tfidf.py
  precision:
    revisions: [Model, Model.bf16]
    command: python benchmarks/precision.py 11 12 13 14 15
  speed:
    revisions: [Model]
    command: |
      rm -f results/benchmarks.csv
      benchmarks/run encode learn_bpe train_laptop train_desktop train_strings modular fisher decode search_ctranslate2 >&2
      cat results/benchmarks.csv
  speed_bf16:
    revisions: [Model, Model.bf16]
    command: |
      grep -q avx512_bf16 /proc/cpuinfo || { echo "This needs a processor with AVX-512 BF16." >&2; exit 1; }
      rm -f results/benchmarks.csv
      benchmarks/run train_laptop train_desktop train_strings >&2
      cat results/benchmarks.csv
  time_to_quality:
    revisions: [Model]
    command: |
      rm -f results/benchmarks.csv
      benchmarks/run time_to_quality >&2
      cat results/benchmarks.csv
  commands:
    revisions: [Model]
    command: python benchmarks/commands.py
