"""The terms of the report and the dashboard, in plain words."""

STEP_ONE_TERMS = {
    "Cluster": "A branch, manager or store whose people share their luck, and so are not independent.",
    "Contested model": "The scoring or selection procedure under challenge.",
    "Fisher p": "The chance of a difference at least this large if both groups had the same odds of "
    "selection.",
    "Four-fifths": "An impact ratio of 0.8, often used to screen for disparity. It is a benchmark, not a "
    "verdict.",
    "Hash": "A fingerprint of a file, here by SHA-256. Changing a single character of the file changes it.",
    "Impact ratio": "The protected group's selection rate divided by the reference group's. 1 means equal "
    "rates.",
    "Interval": "A range around an estimate. Ranges built as 95% intervals hold the true value 95% of the "
    "time.",
    "Odds ratio": "One group's odds of selection divided by the other's. A rate of 20% is odds of 1 to 4.",
    "Outcome": "What really happened to a person, such as repaying a loan, as opposed to what a model "
    "decided.",
    "Pool": "People who competed only with each other, such as those who applied for one requisition.",
    "Protected group": "The group whose treatment is in question.",
    "Reference group": "The group with which it is compared.",
    "Selected": "Given the favorable decision, such as being hired, approved or rated low risk.",
    "Shortfall": "How many more of a group would have been selected at the reference group's rate.",
    "Standard error": "How much an estimate typically varies from one sample of people to another.",
}
_MODEL_TERMS = {
    "Accuracy": "The share of decisions that agree with the recorded outcome.",
    "Advantage over chance": "How much better a model does than giving everyone the same score, or a "
    "lottery.",
    "AUC": "The chance that a person with a favorable outcome is scored better than a person without one. "
    "0.5 is guessing and 1 is perfect.",
    "Backtest": "A trial of the projection: the networks with the most rows are predicted from the others, "
    "and a stated point is set beside what these rows allow.",
    "Band": "The range in which the frontier may lie. Its cautious edge is built to lie on or above the "
    "true frontier 97.5% of the time.",
    "Break-even rate": "The unfavorable rate among the newly selected at which an alternative is just "
    "within the margin.",
    "Calibration": "Whether scores are true probabilities: of the people scored 70%, about 70% should do "
    "well.",
    "Candidate": "A model that the search tried. It is called an alternative only if a finding names it.",
    "Cell": "All the networks of one size, N, trained on one number of rows, D.",
    "Confirming test": "The test of the candidates, in an order fixed beforehand, on rows that had no "
    "part in making them.",
    "Correction": "A small model that adjusts the contested score instead of replacing it.",
    "D⁺": "The number of rows on which the contested model was trained.",
    "Decision gap": "The reference group's selection rate less the protected group's, in percentage points.",
    "Demonstrated": "One named model passed the confirming test: its performance is within the margin, and "
    "its disparity is smaller.",
    "Feature": "A column of the table that a model may read.",
    "Flexibility": "K: how cheaply a model's score gap can be narrowed. The greater it is, the less loss "
    "that costs.",
    "Frontier": "The lowest loss that a model can reach at each score gap.",
    "Ladder": "A list of ever stronger candidates of one kind, tested in order until one fails.",
    "Least reduction": "The smallest share of the gap, declared beforehand, that counts as a reduction.",
    "Loss": "How far predicted probabilities are from what happened; lower is better. It is the mean binary "
    "cross-entropy, in units called nats.",
    "Margin": "How much performance an alternative may give up: a share of the contested model's advantage "
    "over chance, or a number of percentage points.",
    "Matched volume": "Both models select the same number of people, so that neither gains by selecting "
    "more.",
    "N⁺": "The contested model's number of parameters, the figures that training adjusts.",
    "Newly selected": "Those whom an alternative selects and the contested model does not.",
    "Not shown": "Neither a model nor a projection establishes an alternative. That never means that none "
    "exists, or that the contested model is fair.",
    "Conditional": "A model passed the confirming test under a declared assumption about outcomes that "
    "nobody saw. The finding holds only if that assumption does.",
    "Projected": "No model passed the confirming test, but a supported projection puts a smaller score gap "
    "within reach at the contested model's size. It is an estimate about models that nobody trained.",
    "Points card": "A few lines that add or take points, which a person can apply by hand.",
    "Scaling law": "A formula for how the frontier falls as models and training sets grow.",
    "Score gap": "The distance between the two groups' average scores, with scores read as probabilities. It "
    "can shrink without any decision changing.",
    "Stand-in": "A feature that largely gives away group membership, as a neighborhood can. Also called a "
    "proxy.",
    "Swap set": "The people on whom two models disagree: those dropped, and as many newly selected.",
    "Supported": "Said of a projection from at least three values each of N and D, whose backtest passed, "
    "and which agrees with the measured frontier if there is one.",
    "Test rows": "Rows kept apart from training, and used only to measure and to test.",
    "Unfavorable rate": "The share of the selected whose outcome was unfavorable, such as a lender's default "
    "rate. It is the measure where the rejected have no outcomes.",
    "Validation rows": "Rows used to stop training and to choose among candidates.",
    "Worst case": "The comparison in which every outcome that nobody saw goes against the alternative.",
    "δ": "Delta: how much smaller the score gap could be on the frontier, at a loss within the margin.",
}
GLOSSARY = dict(
    sorted((STEP_ONE_TERMS | _MODEL_TERMS).items(), key=lambda item: item[0].replace("⁺", " ").lower())
)
