from pricing_assets.conversion.axes import short_id


def test_long_ids_that_begin_alike_get_different_labels():
    assert short_id("1180000000000000123") == "11800000…000000123"
    assert short_id("1180000000000000456") == "11800000…000000456"
    assert short_id("123456789012") == "123456789012"
