from trialbox.core.limits import Limits


def test_models_share_their_given_keys_and_a_copy_changes_no_other():
    one, other = Limits(steps=1), Limits.model_validate_json('{"steps": 2}')
    assert one.model_fields_set is other.model_fields_set
    assert one.model_copy(update={"tokens": 3}).model_fields_set == {"steps", "tokens"}
    assert other.model_fields_set == Limits(steps=4).model_fields_set == {"steps"}
