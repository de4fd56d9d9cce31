"""Short texts with questions, for comparing two runtimes of one model."""

ARTICLES = {
    "The Karsten Bridge crosses the river Alm at Norvik. It was designed by Petra Lindgren and opened on "
    "14 May 1974, after six years of work. Its main span is 412 metres long, and it carries 31,000 vehicles "
    "a day. A storm in 1999 closed it for three weeks.": [
        "Who designed the Karsten Bridge?",
        "When did the bridge open?",
        "How long is the main span?",
        "Which river does the Karsten Bridge cross?",
        "How many vehicles use the bridge each day?",
    ],
    "Blue Harbour is the third novel by Amadou Keita. Orchard Press published it in 2011, and it won the "
    "Meridian Prize the year after. It follows a lighthouse keeper named Sol through one winter. Yuki Mori "
    "translated it into Japanese, and a film was shot in Iceland in 2018.": [
        "Who wrote Blue Harbour?",
        "Which prize did the novel win?",
        "Where was the film shot?",
        "What is the lighthouse keeper called?",
        "Who published Blue Harbour?",
    ],
    "Minutes of the board, 3 February. The budget of $2.4 million was approved. Dr Rao reported that the new "
    "laboratory in Pune is late because the permits were refused. The board named Helen Okoye as treasurer, "
    "and will next meet on 7 April in Lisbon.": [
        "How large is the budget?",
        "Why is the laboratory late?",
        "Who is the treasurer?",
        "Where will the board next meet?",
        "Who reported on the laboratory?",
    ],
    "Model: TX-40; Weight: 3.2 kg; Battery: lithium iron phosphate; Price: 649 euros; Made in: Slovenia": [
        "How much does the TX-40 weigh?",
        "What kind of battery does the TX-40 have?",
        "Where is the TX-40 made?",
        "What does the TX-40 cost?",
        "Which model is made in Slovenia?",
    ],
}
CASES = [(question, text) for text, questions in ARTICLES.items() for question in questions]
