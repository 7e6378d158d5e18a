# The words of keys.md, targets.md and the config's JSON Schema. build_reference.py adds what the code knows.
general:
  preset: "The values that your keys are laid over: `smoke`, `laptop`, `workstation`, `thesis-open` or `thesis`."
  name: The results go to `results/<name>/`. By default it is the preset's name.
  caveat: A remark that is printed on every table and figure of the default style.
  device: Where models run. `auto` takes `cuda` if a GPU is visible, and always under the SLURM profile.
  engine: What updates the weights. `torch` needs no fairseq, and gives the same results.
  precision: What training computes in. `auto` takes bf16 on a processor with AVX-512 BF16 and on Ampere or later cards, and else fp32. Weights, the optimiser's state, validation and testing always stay in fp32. `bf16` works on any processor, but is very slow without those instructions.
  plugins: Python files that add methods or studies.
  threads: The threads of each training or decoding job. CPU results repeat exactly only with the same number, on the same kind of processor.
  gpu: How GPUs are used.
  cluster: What jobs ask SLURM for.
  seeds: Every model is trained once for each of these, from 0 to 400. The corpora's splits do not change with the seed.
  sweep: A list of values for each key to vary, which is written with dots. It may have 100 combinations. Keys that name no other model, such as `device`, `name` and `style`, cannot be swept.
  style: How figures and tables look. `acl` is one column of a paper wide (7.7 cm), and `acl-wide` two (16 cm). Their figures have no title, 7 to 8 point type and embedded fonts, and can be read in greyscale. A table that is too wide for a column takes both.
  labels: "Your own words for keys, metrics and values in figures and tables, but not in the CSVs: `{bleu: sacreBLEU, full: Whole corpus, train_bin.5: Short}`."
  order: "For a key, the values that come first in figures and tables: `{train_bin: [full, 30]}`."
  text_edition: With 1, files are read and tokenised as in formats 1 and 2, whose saved configs mean that. It knows only plain and TSV files, takes language codes as they are written, keeps test sentences in training, and lets Moses normalise quotes and dashes.
  group_near_duplicates: Whether sentences that nearly repeat each other are kept in the same split. Without it only equal ones are, as the saved configs of formats 1 and 2 mean.
  corpora: Your own corpora, by name.
  downloads: A local file, a folder or a mirror in place of a built-in download. A key in an address is not saved, so give the address again if a saved config must download.
  environments: Ready environments in place of those that would be built. `torch` is any Python with PyTorch. `kenlm` is a folder with `bin/lmplz` and `bin/query`. The others are folders with `bin/python` and the packages of their `envs/*.yaml`.
  systems: Outside translators for the target `probes`, by name. The saved config holds no command's text, so give it again to rerun from there.

parts: # by their classes' names
  GpuSettings:
    per_model: The GPUs of one node that train one model, each on a part of every batch and with `threads` cores of its own. EM models and small models take one.
    small_models: So many models of width 128 or less share a GPU, each with a core of its own. Set 1 if the times of Figure 5.3 matter.
    bf16: "With `false`, it means `precision: fp32`."
    graphs: Whether updates may be [replayed as CUDA graphs](cluster.md#gpus), where a trial finds that right and faster.
    compile: Whether the replayed updates of a long training may also be compiled, on the same terms.
  ClusterSettings:
    account: The account to charge.
    partition: The partition of the jobs that need no GPU.
    gpu_partition: The partition for training, decoding, Fisher values and COMET. By default it is `partition`.
    gpu_model: The kind of GPU that those jobs ask for.
    gpu_constraint: A node feature that those jobs need, for clusters that name their cards that way.
    max_minutes: No job asks for more time than this.
    max_memory_mb: No job asks for more memory than this.
    local_pairs: Corpus steps with up to so many pairs run on the login node, two at a time, as does all drawing.
  Recipe:
    width: The size of the embeddings and of each layer's output.
    ffn_width: The hidden size of the feed-forward blocks.
    heads: The attention heads of a block.
    layers: The layers of the encoder, and also of the decoder.
    pre_norm: Whether layer normalisation comes before each block, rather than after it.
    scale_embedding: Whether embeddings are multiplied by the square root of the width.
    positions: "How the model learns where a token stands: `sinusoidal`, `learned`, `rotary`, `alibi`, `none`, `offset`, `anchored`, or a plug-in's scheme, perhaps with options: `{name: {option: value}}`."
    max_offset: Under `offset` positions, each training sentence starts at a random position up to this one.
    anchored_without: Parts of anchored positions to leave out. Under `diagonal`, cross-attention prefers the source place that corresponds to the output's, and under `far_end` some heads measure from the source's end, as reversing needs. `remaining` tells the decoder how much of the source is left. Under `window` it sees only its last three tokens, so it cannot count its output. `label` keeps a task's label or a language tag equally near to every token.
    copying: Whether the model can point at a source token and copy it. It needs one vocabulary for both languages.
    dropout: The dropout rate on embeddings and on each block's output.
    label_smoothing: The share of each target's probability that is spread over all symbols.
    optimizer: Adam has the betas 0.9 and 0.98. Muon (Jordan et al., 2024) takes orthogonalised steps for the layers' matrices, and leaves the rest to Adam.
    learning_rate: The peak learning rate.
    muon_rate: The peak learning rate of the matrices that Muon updates.
    muon_decay: The weight decay of those matrices.
    schedule: How the rate falls after the warm-up. `linear` needs `updates` or `epochs`.
    warmup: The updates in which the rate rises to its peak.
    decay_share: Under the linear schedule, the rate stays at its peak and then falls to zero over this share of the updates.
    weight_decay: The weight decay of Adam or SGD.
    clip_norm: The largest norm of a gradient. With 0, nothing is clipped.
    batch_tokens: The tokens in a batch.
    batch_by: What `batch_tokens` counts. `padded` is fairseq's rule, which limits the longer side with its padding. `target` fills each batch with that many real target tokens, so that models of short and of long sentences see equally many in equal updates.
    accumulate: The batches in an update.
    max_length: Training pairs with more subwords than this are dropped and counted.
    regularizers: Methods that add to the loss, each with its options. Ours are `l2`, `synaptic_intelligence` and `distillation`.
    transforms: Methods that change each batch, each with its options. Ours are `joined_and_cut`, `subword_dropout`, `made_up_names`, and `short_names`, whose names have at most `most_subwords`.
    updates: Training ends after so many updates, unless another limit comes first. `null` removes a preset's limit.
    epochs: Training ends after so many passes over the data.
    patience: Training ends after so many validations without a better score.
    validate_every: The updates between validations. By default there is one after each epoch.
    select_by: The validation score that ranks the checkpoints.
    checkpoint: The checkpoint that is tested and fine-tuned.
    keep_best: How many of the best checkpoints are kept. They form the ensemble of Table 5.1.
  Decoding:
    beam: The width of the beam.
    length_penalty: A hypothesis's log-probability is divided by its length to this power.
    max_length: A cap on the output, in subwords. By default it lies a quarter above the longest reference of the test split, and so is the same for all models that are tested there.
    steering: How strongly the search is led towards the length that the source and the training set suggest.
    split: Whether a source that is longer than nine in ten of those in training is translated in pieces.
    whole_names: Whether a hypothesis that has begun an unknown name of its source must finish it.
  Subwords:
    method: How text becomes ids. `lossless` is SentencePiece's BPE with bytes for unseen characters, so every sentence comes back exactly. The thesis's `bpe` loses unseen characters and unusual spaces, and the run warns if that costs a perfect model 1 BLEU. `sentencepiece` gives unigram pieces, as in section 5.2. It loses unseen characters, and `words` unseen words.
    size: The number of merges, or of pieces for `sentencepiece`.
    moses: Whether Moses tokenises the text first.
  SplitSizes:
    train: The generated strings for training.
    valid: The generated strings for validation.
    test: The generated strings for each test bin.
  Gating:
    budget_weight: The weight of a sentence's distance from the budget, against the loss summed over its tokens.
    anneal_rate: The rate r at which the temperature falls. After t updates it has fallen by the factor exp(−r·t(t+1)/2).
    start_temperature: The temperature of the Gumbel-sigmoid samples at the start.
    final_temperature: The lowest temperature.
    ffn_modules: The modules that a feed-forward block is divided into.
    depth: The hidden layers of a controller.
  Updates:
    joint: The updates of the models that learn several languages from the start.
    low: The updates of the models that learn only low-resource languages.
    fine_tuning: The updates spent on fine-tuning.
  CorpusEntry:
    languages: Two [codes](corpora.md#languages), the source's first, or one for monolingual text.
    train: "One file with both languages, or a line-aligned file for each. It can also be a list of sources, which are joined. Each is a mapping with `files`, and perhaps its own values for the keys from `encoding` to `members`, an `id_pattern` that a table's first column must match, or a `layout`: `segments` (SGML), `tagged` (IWSLT's training files), `wikipedia` (a dump), `sittings` (the built-in Europarl) or `catalogues` (gettext files in wheels). `resources/corpora.yaml` has an example of each."
    valid: The same for validation. By default it is taken from `train`.
    test: "The same for testing. It may list further references: `[test.en, refA.cs, refB.cs]`."
    holdout: The same for the sample of the test domain that the similarity study ranks training pairs against.
    shares: "The part of `train` that a missing split takes, such as `{test: 0.1, holdout: 0}`. By default it is 5%, up to about 2,000 pairs."
    family: Corpora with the same family are split together, so a sentence that one holds out is trained on in none.
    portion: A range of the training pairs to keep, by their hash. `[0, 0.2]` keeps about a fifth.
    max_characters: The longest sentence.
    lowercase_tokens: Whether all text, also the references, is lower-cased and tokenised by Moses, as older papers score it. Its models then expect such text.
    encoding: The encoding of its text files.
    format: The [format](corpora.md#formats) of a file whose ending does not say it.
    columns: The columns or fields in the order of `languages`, by name or by number from 1. Further ones of a test source are further references.
    header: Whether the first row is a header. Naming the columns implies it.
    skip_rows: The number of rows to pass over at the top.
    delimiter: The character between cells.
    quoted: Whether quote marks enclose cells, as in CSV.
    sheet: The sheet of a workbook.
    members: The file of each language in a zip.
  SystemEntry:
    system: "`hf:NAME_OR_FOLDER`, `cmd:COMMAND` or `files:FOLDER`. It may also stand alone, in place of this mapping."
    prompt: The text that the system gets, with `{text}` where each input goes.
    beam: The beam of a Hugging Face model. By default it is the model's own.
    trust_remote_code: Whether a Hugging Face model may run code of its own.
    version: A command's answers are reused for as long as this stays the same. Without it, the command is run afresh.

shared: # what a key means in every study that has it
  corpus: The name of a built-in corpus, or of one under `corpora`.
  subwords: How its text becomes ids.
  recipe: The model and its training.
  decoding: How test sets are translated.
  sizes: How many strings are generated.
  gating: The controllers that switch modules on and off.
  valid_size: Validation uses at most so many pairs of each corpus, evenly spread.
  test_size: Testing uses at most so many pairs of each corpus, evenly spread.
  seeds: The seeds of this study, in place of the general ones.
  tasks: The string edits.
  max_length: The longest generated string, in letters.
  joint_updates: The updates of the one model that learns all edits.
  blocks: "Which blocks are modular: all of them, the feed-forward blocks, or the attention heads."
  remedies: The remedies that are compared.

studies:
  strings:
    about: Section 4.1 trains models to edit strings of one range of lengths, and tests them on others.
    tasks: The string edits. `slides_forgetting` and the chain of `forgetting_remedies` learn them in this order.
    bins: The upper bounds of the test bins, in letters.
    train_bin: The upper bound of the bin that is trained on.
    joint: Whether Table 4.1 and the talk's tables have the row `all`. Under `thesis` it costs as much as the other six together.
    copy_first_updates: "`slides_composition` first trains for so many updates on copying alone. Without that, copying and flipping cancel, and a small model stays at chance."
  length:
    about: Section 4.1 does the same for translation.
    bins: "The upper bounds of the bins, in subwords. `auto` chooses [round ones from the corpus](corpora.md#bins-and-the-cap-on-outputs), and is the default for any corpus but the preset's own, except under the `thesis` presets. `{quantiles: 5}` chooses five bins of equal size."
    train_bins: The bins that get a model. By default all do.
    sparse_bins: Bins with too little data to count in a verdict.
    concatenation_bin: Figure 4.9 joins the pairs of every bin of at most half this length into this bin. By default it is the last.
    gap_bins: The two bins that the model of Figures 4.10 and 4.11 is trained on. By default they are the second and the last, or of three bins the first and the last.
    example_bins: The three models of Figure 4.7. By default they are the first, the middle and the last.
    end_bin: The model of Figure 4.8. By default it is the middle one.
    systems: Files with other systems' translations of `results/<name>/corpora/<corpus>/test.<source language>`, by name. Each adds a line to Figures 4.4 and 4.5.
    full_updates: The updates of the model that is trained on all lengths.
  similarity:
    about: Section 4.2 removes the training pairs that are most like a held-out sample of the test domain.
    methods: "How pairs are ranked: at random, by a language model's total or per-token log-probability, or by TF-IDF."
    removed: The numbers of pairs to remove.
    controls: The methods that also get a random removal of the same lengths, drawn anew for each seed.
  entities:
    about: Section 4.3 replaces names with random strings, and counts how many are copied.
    tagger: The name or folder of a Hugging Face token classifier, or a NameTag 1 model file.
    tagged_language: The side that is tagged. By default it is English, or else the source. Both built-in taggers read English.
    split: With `valid`, copying is measured on validation data, for tuning.
    test_size: At most so many test pairs with a name are used.
    held_out: So many training pairs with a name are moved into the test.
    context_words: The fewest and the most words without a capital that must stand around a name.
    name_lengths: The lengths of the random names, in letters.
    thresholds: For each of these, a model is trained only on pairs whose words have at most so many subwords.
    controls: Whether each threshold also gets a model that is trained on as many random pairs.
    made_up_share: In Figures 4.17 and 4.18, this share of the training pairs gets a made-up name, which is shortened to fit the model's threshold. A small corpus has too few names to teach copying.
  pretraining:
    about: Section 5.2 starts a low-resource translation model from language models.
    source_text: The monolingual corpus of the source language.
    target_text: The monolingual corpus of the target language.
    language_model_updates: The updates of each language model.
    back_translation_updates: The updates of the model that is trained with back-translated text.
    back_translation_size: At most so many sentences are back-translated.
    pretrained: Which sides Table 5.1 pretrains.
    depth: The pretrained layers in Table 5.1.
    depths: The numbers of pretrained layers that Figure 5.2 compares.
    lambdas: The strengths of EWC. Each system takes the one with the best validation score.
    lm_weights: Likewise the weights of the language-model loss. For a fair comparison, give as many as `lambdas`.
  consolidation:
    about: Section 5.3 learns an edit on the letters a and b, and then on c and d.
    lambdas: The strengths of EWC for each edit. `null` leaves an edit out, and 0 is always added.
    fine_tuning_updates: The updates spent on the second alphabet.
  multilingual:
    about: Section 5.3 adds low-resource languages to a trained model.
    high: The corpora that are learned first.
    low: The corpora that are added by fine-tuning.
    updates: The updates of some kinds of model, in place of the recipe's.
    strength: The strength of EWC for the mean Fisher values (`sent`), and for those divided by their maximum (`max`). For corpora of your own, try a few values and compare the validation scores.
    fisher_size: The Fisher values come from at most so many validation pairs of each corpus.
    validate_new: Whether each variant of EWC is also validated on the new languages alone. RQ2.3b chooses its variant by that.
    comet: The model for `comet` and for `comet_qe`, as a Hugging Face name or a `.ckpt` file. `null` leaves one out.
  modular_strings:
    about: Chapter 6 lets controllers switch modules off, in one model for several string edits.
    controllers: Whether a controller decides for each token, or once for each sequence.
    budgets: The shares of active modules to aim for, with a list for `hard` and one for `soft` samples.
    soft_test: Whether the models of soft samples are also tested with soft masks. RQ3.1's control needs that.
  modular_translation:
    about: Chapter 6 does the same for translation, with the corpora and the recipe of `multilingual`.
    recipe_changes: Keys of that recipe that are changed here.
    updates: The updates of its models, in place of those of `multilingual`.
    budgets: The shares of active modules to aim for, with a list for `tok` and one for `seq` controllers.
  judgements:
    about: Tables 6.3 and 6.4 tally people's judgements of the modular models.
    seeds: The seeds whose models the sheet shows.
    sentences: The sentences on a sheet.
    table_6_3: The filled-in sheets for the first corpus.
    table_6_4: The filled-in sheets for the second corpus.
  heads:
    about: The talk trains subsets of attention heads by expectation maximisation (EM).
    subset_sizes: The numbers of heads that a sentence uses.
    stacks: Where heads are masked.
    e_step_every: The updates between E steps. The oracle and the collapse results use the first value.
  positions:
    about: This study compares position schemes on the data of `strings`, and on the middle bin of `length`.
    schemes: The values of the recipe's `positions` to compare.
    max_offset: The recipe's `max_offset`, for the scheme `offset`.
  length_remedies:
    about: This study compares cures for overfitting to lengths, on the same data.
    ablated: The parts of anchored positions that `length_ablation` leaves out in turn.
    string_recipe_changes: Keys of the recipe of `strings` that are changed here.
    other_edits: The edits of the target `other_edits`. `rotate` swaps a string's halves, and `interleave` takes a letter of each in turn.
    string_bins: The upper bounds of the test bins for strings, in letters.
    strings_a_length: The test strings of each length. Lengths up to twice the training bin's get ten times as many.
    other_corpora: Further corpora to translate, such as one with another word order.
    steering: The decoding's `steering`, for the remedies that use it.
  name_remedies:
    about: This study compares cures for miscopied names, on the data of `entities`.
    dropout_rate: The probability with which subword dropout undoes a merge.
    name_share: The share of training pairs that get a made-up name.
  forgetting_remedies:
    about: This study compares methods against forgetting, on the data of `consolidation`, `strings` and `multilingual`.
    tasks: "`copy` and `reverse` go from the letters a and b to c and d. `chain` learns the edits in turn. `translation` adds the low-resource languages."
    strengths: The strengths to try, for each method. That of `replay` is the share of the old data that is kept, and that of `modules` the share of the modules that is frozen.
    task_strengths: Strengths for one task, in place of those above.
    replay_share: The share of the old data that `ewc_replay` keeps.
    chain_recipe_changes: Keys of the recipe of `strings` that are changed for the chain.
    chain_updates: The updates for an edit of the chain, in place of the recipe's.
    joint_weight: How often an epoch of joint training has each pair of the new languages.
  probes:
    about: This study probes the `systems`, and our own models of `length`.
    encoder: The [sentence encoder](probing.md#the-encoder) that checks the meaning of each line, such as `sentence-transformers/LaBSE`.
    corpus: The corpus whose test set is used. By default it is that of `length`.
    ours: Our models to probe, by their training bin or as `full`. By default that is `full` if there are no `systems`, and else none.
    only: The probes to run, which may be those of `plugins`.
    limit: At most so many test sentences are used.
  second_opinion:
    about: Six claims are judged again on a second corpus, by default Multi30k.
    length: All keys of `length`, for the second corpus.
    similarity: All keys of `similarity`, for the second corpus.
    pretraining: All keys of `pretraining`, for the second corpus.
    multilingual: All keys of `multilingual`, for the second corpus.
    modular_translation: All keys of `modular_translation`, for the second corpus.

targets: # the key columns, the metrics, and perhaps a remark
  table_4_1: &edits [task test_bin, accuracy]
  baseline: [corpus, bleu chrf length_ratio, It ignores the bins.]
  table_4_2: [side bin, pairs tokens beyond_last_bin, "The tokens are the subwords of both sides. The last bin also counts the longer pairs, which lie in none."]
  figure_4_3: [task, input expected output]
  figure_4_4: [&bins train_bin test_bin, &scores bleu chrf ter length_ratio sentences capped, "`full` is trained on all lengths, and `capped` counts the outputs that reached the cap."]
  figure_4_5: [*bins, *scores]
  figure_4_6: [split source_bin, minimum lower_quartile median upper_quartile maximum pairs, The whiskers span the whole range.]
  figure_4_7: [example, source reference trained_on_N, These are the first test sentences of a bin.]
  figure_4_8: &ends [train_bin references position, end_probability sentences, "Decoding is greedy, and an output that has ended counts as 0."]
  figure_4_9: [*bins, *scores, "`concat10` is trained on joined pairs of bin 10."]
  figure_4_10: [*bins, *scores, "`20+50` is trained on those two bins."]
  figure_4_11: *ends
  figure_4_12: [method side removed, bleu chrf length_ratio]
  figure_4_13: [method side removed length, pairs, The test set is scaled to their size.]
  figure_4_14: [method side removed language, vocabulary_size]
  figure_4_15: [method side removed language top, kl, It is measured over the test set's most frequent subwords.]
  figure_4_16: [example language, original replaced]
  figure_4_17: &names [side threshold unit name_length, copy_accuracy bleu sentences]
  figure_4_18: *names
  figure_4_19: [side threshold, pairs share]
  table_5_1: [system pretrained checkpoint, bleu chrf lambda]
  table_5_2: [direction, pairs source_tokens target_tokens]
  table_5_3: &multilingual [system direction, bleu chrf bleu_last chrf_last comet comet_qe, Systems are numbered as in the thesis.]
  table_5_4: *multilingual
  figure_5_2: [system depth, bleu bleu_change chrf lambda lm_weight]
  figure_5_3: [system update, seconds perplexity, The time leaves validation out.]
  figure_5_4: [task normalization rank, fisher]
  figure_5_5: [task letters, input expected]
  figure_5_6: [task normalization penalty lambda test_set, accuracy accuracy_last accuracy_before]
  table_6_1: &modular [system direction, bleu chrf comet comet_qe budget p_value, The budget is chosen on validation data.]
  table_6_2: *modular
  table_6_3: &judged [system, very_good good bad]
  table_6_4: *judged
  figure_6_3: [&routing blocks controller sampling budget, accuracy selection soft_test_accuracy, "The selection is the share of active modules, from 0 to 1."]
  figure_6_4: [blocks controller sampling budget block_type, selection]
  figure_6_5: [*routing, entropy]
  figure_6_6: [*routing, task_entropy mutual_information]
  figure_6_7: &budgets [setting blocks controller budget, bleu bleu_change selection, All test sets count together.]
  figure_6_8: *budgets
  figure_6_9: [&modules setting block_type layer module, entropy, Figures 6.9 to 6.11 show the tables' first modular system.]
  figure_6_10: [*modules, selection]
  figure_6_11: [*modules, task_entropy mutual_information]
  slides_heads: [split heads stacks e_step_every, bleu p_value]
  slides_oracle: [split heads choice, bleu p_value]
  slides_collapse: [head, examples_seen bleu]
  slides_length: *edits
  slides_forgetting: [trained_on tested_on, accuracy]
  slides_composition: [flags task trained, accuracy]
  corpus_overview: [split side, pairs minimum lower_quartile median upper_quartile maximum bin_N beyond_last_bin near_duplicates ceiling_bleu, "Lengths are in subwords. `near_duplicates` is the percentage of test sentences with one in training, and `ceiling_bleu` the BLEU of the references after the trip to ids and back."]
  positions: [positions task test_bin, accuracy bleu chrf ter length_ratio sentences capped]
  probes: [system probe level, length_ratio bleu chrf copy_accuracy kept safe_words size_ratio empty endless untranslated repeated foreign looping unfinished without_digits without_negation refusal placeholder tag hallucination omission number address escape spacing precision count, "It writes `probes.html` too."]
  length_remedies: &remedies [remedy task test_bin, accuracy bleu chrf length_ratio sentences]
  length_ablation: *remedies
  other_edits: [remedy task test_bin, accuracy sentences]
  second_length_remedies: *remedies
  length_costs: [remedy task, accuracy chrf training_seconds search_seconds]
  name_remedies: &cured_names [remedy name_length, copy_accuracy real_copy_accuracy bleu chrf general_bleu general_chrf sentences, The `general_` scores are those of the ordinary test set.]
  name_ablation: *cured_names
  forgetting_remedies: [method strength task test_set, accuracy bleu chrf]
  forgetting_costs: [task method, strength old new training_seconds memory old_data mean_accuracy worst_accuracy backward_transfer]
