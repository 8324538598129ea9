"""Counts, estimated groups and scores made elsewhere, on the form and the review."""

from tests.support.tables import small_table


def open_roles(tab, api, content):
    dataset = api.add_table(api.new_case(), content)
    tab.open(f"/datasets/{dataset}/roles", "Say what the columns mean")


def test_a_count_with_no_role_is_asked_about(tab, api, cases):
    open_roles(tab, api, (cases / "berkeley_long.csv").read_bytes())
    tab.choose("Group column", "sex")
    tab.tick("protected", "Female")
    tab.tick("reference", "Male")
    tab.choose("Decision column", "result")
    tab.tick("selected", "Admitted")
    tab.press("Continue")
    tab.at("One question before the review")
    tab.sees("a ratio of 0.682")
    tab.press("Yes, it is a count of people")
    tab.sees("557 of 1,835 people")


def test_the_review_gives_the_margin_in_people_and_asks_what_a_score_made_elsewhere_read(tab, api):
    open_roles(tab, api, small_table(400))
    tab.choose("Group column", "group")
    tab.tick("protected", "b")
    tab.tick("reference", "a")
    tab.choose("Score column", "score")
    tab.choose("Outcome column", "repaid")
    tab.tick("favorable", "yes")
    tab.unfold("Test an alternative")
    tab.tick("candidate_score", "x1")
    tab.press("Continue")
    tab.sees('the scores made elsewhere in "x1" are tested')
    tab.sees("everything that those scores read?")
    assert tab.page.locator("main").inner_text().count("more unfavorable outcomes in 1,000 selections") == 1


def test_race_is_estimated_from_names(tab, api):
    people = ["Washington,60619", "Olson,55391", "Smith,2138"]
    lines = ["last,zip,score", *(f"{people[n % 3]},{n % 7 + n % 3}" for n in range(300))]
    open_roles(tab, api, "\n".join(lines).encode())
    tab.choose("How is the group known?", "names")
    tab.choose("Surname column", "last")
    tab.choose("ZIP code column", "zip")
    tab.tick("names.protected", "black")
    tab.tick("names.reference", "white")
    tab.choose("Score column", "score")
    tab.audit()
    tab.press("Continue")
    tab.at("Review before the start")
    tab.sees("Matched by both: 300 rows")
    tab.sees("The linear estimate")
