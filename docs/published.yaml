# The runs behind the published tables, figures and verdicts. docs/publish.py makes them.
#
# Seeds count from 11, because those below are for tuning. A claim's number of seeds is fixed before it is run:
# enough to show, four times in five, an effect of the size and spread that the tuning seeds had.
- {claims: [RQ1.1], targets: [figure_4_4], seeds: 12}
- {claims: [RQ1.1], targets: [second_figure_4_4], seeds: 9}
- {claims: [RQ1.2], targets: [figure_4_12], seeds: 7}
- {claims: [RQ1.2], targets: [second_figure_4_12], seeds: 8}
- {claims: [RQ1.3], targets: [figure_4_17], seeds: 3}
- {claims: [RQ2.1], targets: [second_table_5_1], seeds: 11}
- {claims: [RQ2.2], targets: [figure_5_6], seeds: 4}
- {claims: [RQ2.3], targets: [second_table_5_3, second_table_5_4], seeds: 3}
- {claims: [RQ3.1], targets: [figure_6_3], seeds: 3}
- {claims: [RQ3.2, RQ3.4], targets: [figure_6_7], seeds: 7}
- {claims: [RQ3.2, RQ3.4], targets: [second_figure_6_7], seeds: 7}
- {claims: [RQ3.3], targets: [figure_6_6, figure_6_11], seeds: 3}
- {targets: [table_4_1], seeds: 1, config: {preset: thesis, strings: {joint: false}}}
- {targets: [baseline], seeds: 3, file: examples/transformer_tiny.yaml}
# The rest of the gallery.
- {targets: [all, second_opinion], seeds: 3}
