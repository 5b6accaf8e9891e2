"""Which tokens can pay for an effect, and how long a one-roll discount lasts."""

from tests.support.driver import has


def test_the_token_that_a_roll_earned_cannot_pay_for_an_effect_on_it(nsbu):
    nsbu.seat("Jack", rules="classic", tokens=1)
    nsbu.text("gain Again --does reroll --price 2")
    has(nsbu.json("roll stunts 3 --faces 1"), tokens=2, spendable=1)
    assert "can spend 1" in nsbu.refused("invoke again --faces 3")
    assert "invoke again" not in nsbu.text("spend-tokens")

    has(nsbu.json("roll stunts 3 --faces 1"), tokens=3, spendable=2)
    assert "invoke again" in nsbu.text("spend-tokens")
    has(nsbu.json("invoke again --faces 3"), passed=True, tokens=0)


def test_a_price_lent_for_one_roll_lasts_until_it_has_paid_for_one(nsbu):
    nsbu.seat("Jack", rules="classic", dice={"stunts": "d12"})
    nsbu.seat("Liv", rules="classic", tokens=20)

    def cost_of_two_points():
        before = nsbu.json("show -c liv")["tokens"]
        nsbu.text("roll stunts 3 --faces 1 -c jack")
        has(nsbu.json("spend-tokens pass --from liv -c jack"), total=3, passed=True)
        return before - nsbu.json("show -c liv")["tokens"]

    nsbu.text("gain Favour --does 'help-price 1' --when invoked --until roll -c liv")
    assert cost_of_two_points() == 4
    nsbu.text("invoke favour -c liv")
    assert cost_of_two_points() == 2
    assert "Favour" not in nsbu.text("effects -c liv")
    assert cost_of_two_points() == 4
