"""Fitting the null models that keep every end's expected degree and strength.

Ends with the same constraints form a class (`classes`), and share their parameters. A law (`laws`)
gives each pair's moments, which `pair_sums` adds up exactly and `grid` by interpolation.
`equations` turns those sums into residuals, `anderson` and `newton` drive them to zero, and `fit`
chooses among all of these.
"""
