# What the values in each CSV here were measured on, and what looks wrong in them.
# Tables come from Variš (2022) and his talk. The figures' values were read from the vector graphics of
# Variš and Bojar (EMNLP 2021). All are for comparison, and enter no result.
table_4_1:
  scale: one layer of width 128, trained for 100 epochs on 28,000 strings
  doubt: The row "all" seems to come from nine edits, not from these six.
table_4_2:
  scale: CzEng 2.0, about 61 million pairs; published in millions, to one decimal
  doubt: The source rows and the target rows have different sums.
figure_4_4:
  scale: &czeng six layers of width 512, trained on CzEng 2.0 and tested on newstest2017–2020
figure_4_5:
  scale: *czeng
  doubt: The curve of the full corpus is identical to that of Figure 4.4, although its test bins differ.
figure_4_9: # with the short models of Figure 4.4
  scale: *czeng
table_5_1:
  scale: six layers of width 512; about 950,000 Basque–English pairs, and 3 million sentences of each language
table_5_2:
  scale: OPUS-100; the tokens are words, where ours are subwords
table_5_3:
  scale: &opus six layers of width 512, trained on 2.2 million pairs of OPUS-100
  doubt: Row 7's COMET score for en-de, −1.3560, is probably a misprint.
table_5_4:
  scale: *opus
table_6_1:
  scale: *opus
table_6_2:
  scale: *opus
  doubt: Row 12's COMET score for en-te, 0.472, is probably a misprint.
table_6_3:
  scale: &judged the judgements of the thesis's annotators, on its OPUS-100 models
table_6_4:
  scale: *judged
slides_length:
  scale: &talk one layer of width 128, trained for 100 epochs on 30,000 strings
slides_forgetting:
  scale: *talk
slides_heads:
  scale: &iwslt width 512 and 8 heads, trained on IWSLT14 English–German; the mean of five seeds
slides_oracle:
  scale: *iwslt
