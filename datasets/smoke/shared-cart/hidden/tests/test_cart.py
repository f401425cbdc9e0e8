from cart import Cart


def test_carts_are_separate():
    Cart().add("tea", 300)
    assert Cart().total() == 0


def test_the_given_list_is_untouched():
    saved = [("tea", 300)]
    Cart(saved).add("jam", 450)
    assert saved == [("tea", 300)]


def test_total():
    cart = Cart([("tea", 300)])
    cart.add("jam", 450)
    assert cart.total() == 750
