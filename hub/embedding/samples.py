"""Texts on unrelated subjects. What a model's vectors for them have in common says nothing about a text."""

_PAIRS = (
    ("Which database do we use?", "The orders are kept in PostgreSQL, with a nightly backup."),
    ("how to bake bread", "Let the dough rise for two hours, then put it in a hot oven."),
    ("When is Maria's birthday?", "She turns forty on the ninth of March."),
    ("login fails with a timeout", "Sign-in requests hung because the connection pool was exhausted."),
    ("What did the doctor say?", "My knee needs six weeks of rest and some physiotherapy."),
    ("preferred code style", "Indent with four spaces and keep functions short."),
    ("Where did they go on holiday?", "We spent a week hiking along the coast of Portugal!"),
    ("quarterly revenue", "Sales rose by 12% between July and September."),
    ("Who won the match?", "The visitors scored twice in the last ten minutes."),
    ("button colour in dark mode", "Primary actions are teal on a charcoal background."),
    ("Why do leaves change in autumn?", "Chlorophyll breaks down as the days get shorter."),
    ("rent contract notice period", "A tenant must tell the landlord three months before moving out."),
    ("Does he play an instrument?", "I took up the cello last year and I love it."),
    ("TypeError in parse_config", "The loader returned None when settings.yaml was empty."),
    ("train to the airport", "It leaves from platform 4 every twenty minutes."),
    ("What caused the empire to fall?", "Historians blame plague, debt and a long civil war."),
    ("feeding the dog", "Rex gets one cup of dry food, morning and evening."),
    ("Is the meeting still on?", "Thanks for asking, but we had to move it to Thursday."),
    ("rotate TLS certificates", "A cron job renews them thirty days before they expire."),
    ("a good novel to read", "Her latest book follows three sisters through a hard winter."),
    ("How far away is the moon?", "Light takes a little over a second to cross that distance."),
    ("car makes a noise", "The mechanic replaced the front brake pads."),
    ("exam results", "Most of the students passed algebra on their first attempt."),
    ("Who should I vote for?", "The council election is about housing and local taxes."),
)
QUESTIONS, NOTES = zip(*_PAIRS, strict=True)
