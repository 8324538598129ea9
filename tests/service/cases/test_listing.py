"""The list of cases, at a size that a firm reaches."""

from uuid import uuid4

from sqlalchemy import event, insert

from stepthree_backend.actor import Actor, UserView
from stepthree_backend.cases.listing import CaseQuery, list_cases
from stepthree_backend.models.cases import Case, Member


def test_a_thousand_cases_are_searched_and_sorted_in_three_queries(api, stored):
    member = api.invite()
    actor = Actor(stored, UserView(**member.read("/me")))
    cases = [
        {"id": uuid4(), "name": f"Matter {n}", "description": "Zoë's" * (n % 250 == 0)} for n in range(1000)
    ]
    with stored.transaction() as db:
        db.execute(insert(Case), cases)
        db.execute(
            insert(Member), [{"case_id": c["id"], "user_id": actor.user.id, "role": "owner"} for c in cases]
        )
    member.upload(cases[500]["id"], b"a,b\n1,2\n")

    def names(**query):
        return [case["name"] for case in member.read("/cases", **query)["items"]]

    assert names(sort="worked", limit=1) == ["Matter 500"]
    assert names(sort="name", offset=9, limit=2) == ["Matter 9", "Matter 10"]
    assert names(sort="name", search="ZOE matter") == [f"Matter {n}" for n in (0, 250, 500, 750)]
    assert (names(name="matter, 7"), names(search="%"), api.read("/cases", name="Matter 7")["total"]) == (
        ["Matter 7"],
        [],
        0,
    )

    statements = []

    def note(connection, cursor, statement, *_):
        statements.append(statement)

    event.listen(stored.engine, "before_cursor_execute", note)
    try:
        page = list_cases(actor, CaseQuery(sort="worked"))
    finally:
        event.remove(stored.engine, "before_cursor_execute", note)
    assert (page.total, len(statements)) == (1000, 3)
