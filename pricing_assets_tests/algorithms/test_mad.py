from pricing_assets.algorithms.mad import double_mad


def test_each_side_has_its_own_mad():
    spread = double_mad([8, 9, 10, 20, 1000])
    assert spread == (10, 1, 10)
    assert spread.limits(8) == (2, 90)


def test_ties_give_a_mad_of_zero():
    assert double_mad([5, 5, 5, 5, 9]) == (5, 0, 0)
