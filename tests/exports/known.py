"""Small families whose filing status and AGI can be worked out by hand."""

from tests.exports.families import member, unit


def wages(amount):
    return {"employment_income": amount}


# Name: the unit, and its AGI.
KNOWN = {
    "wage earner": (unit("single", member("head", 30, **wages(50_000))), 50_000),
    "couple with children": (
        unit(
            "joint",
            member("head", 38, **wages(60_000)),
            member("spouse", 41, **wages(40_000), educator_expense=300),
            member("dependent", 4),
            member("dependent", 17),
            health_savings_account_ald=2_000,
        ),
        97_700,
    ),
    "parent of an adult": (
        unit("head_of_household", member("head", 55, **wages(70_000)), member("dependent", 27)),
        70_000,
    ),
    "parent of a student": (
        unit("head_of_household", member("head", 50, **wages(30_000)), member("dependent", 21)),
        30_000,
    ),
    "carer for a parent": (
        unit("head_of_household", member("head", 45, **wages(45_000)), member("dependent", 80)),
        45_000,
    ),
    "widow with a child": (
        unit("surviving_spouse", member("head", 44, **wages(80_000)), member("dependent", 9)),
        80_000,
    ),
    # A separate return may deduct half of the $3,000 of capital losses.
    "married apart": (
        unit("separate", member("head", 35, **wages(40_000), long_term_capital_gains=-9_000)),
        38_500,
    ),
    "claimed teenager": (
        unit("single", member("head", 17, taxable_interest_income=5_000), is_claimed=True),
        5_000,
    ),
    # Provisional income is 55,000, so 6,000 + 0.85 * 11,000 of the benefits is taxed.
    "retirees": (
        unit(
            "joint",
            member("head", 70, social_security=20_000, taxable_pension_income=30_000),
            member("spouse", 68, social_security=10_000, taxable_ira_distributions=10_000),
        ),
        55_350,
    ),
    "every part of Schedule E": (
        unit(
            "single",
            member(
                "head",
                60,
                partnership_income=100_000,
                s_corp_income=-20_000,
                rental_income=4_000,
                estate_income=2_000,
                farm_rent_income=1_000,
            ),
        ),
        87_000,
    ),
    "loss carried forward": (
        unit("single", member("head", 50, **wages(90_000), other_income=-30_000)),
        60_000,
    ),
    # Half of the self-employment tax is 100,000 * 0.9235 * 0.0765.
    "sole proprietor": (
        unit(
            "single",
            member(
                "head", 40, self_employment_income=100_000, self_employed_health_insurance_ald=6_000
            ),
        ),
        86_935.225,
    ),
    "owner above the threshold": (
        unit("single", member("head", 50, s_corp_income=1_000_000)),
        1_000_000,
    ),
}
UNITS = [family for family, _ in KNOWN.values()]
AGI = {name: amount for name, (_, amount) in KNOWN.items()}
STATUS = {name: family["filing_status"] for name, (family, _) in KNOWN.items()}
