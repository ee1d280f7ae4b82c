//! Words that explain themselves: on hover, in lessons and in the glossary.

type Terms = &'static [(&'static str, &'static str)];

pub const OF_NETWORKS: Terms = &[
    (
        "Packet",
        "One piece of a message, sent on its own: headers that say where it goes, and then some data.",
    ),
    (
        "Header",
        "The fields at the front of a packet, such as addresses, ports and flags. Encryption leaves them readable.",
    ),
    ("Payload", "The data that a packet carries after its headers."),
    ("Capture", "A file of the packets that passed one place, each with the time at which it did."),
    ("Address", "The number of a machine on the Internet, such as 192.168.1.20."),
    (
        "Port",
        "A number that tells one program's traffic from another's on a machine. Web servers use 443.",
    ),
    ("Flow", "All the packets of one connection: between the same two addresses and ports."),
    ("Window", "A stretch of traffic, cut by time, packets or bytes, that makes one row."),
    ("Client", "The end that starts a connection."),
    ("Server", "The end that waits to be asked."),
    (
        "TCP",
        "The protocol that delivers data whole and in order, by numbering it and resending what is lost.",
    ),
    (
        "UDP",
        "The protocol that just sends packets, with no promise that they arrive. Calls and DNS use it.",
    ),
    (
        "DNS",
        "The service that turns a name into an address. Its questions are usually readable by anyone on the path.",
    ),
    (
        "TLS",
        "The encryption of HTTPS. It hides the payload, but not its size, its timing or, usually, the server's name.",
    ),
    ("Handshake", "The three packets that open a TCP connection: SYN, SYN with ACK, and ACK."),
    (
        "Acknowledgement",
        "A packet that says which data has arrived. It is often empty, and so very small.",
    ),
    (
        "Round-trip time",
        "How long a packet takes to reach the other end, and its answer to come back.",
    ),
    ("Latency", "How long data takes to get there, however much of it could be sent."),
    ("Throughput", "How much data gets through in a second, however long each piece takes."),
    ("Jitter", "How much the delay varies from one packet to the next."),
    (
        "Retransmission",
        "Data that TCP sends again because it was not acknowledged: the visible trace of loss.",
    ),
    (
        "TTL",
        "Time to live: a count that each router lowers by one. It hints at the sender's system and distance.",
    ),
    ("Port scan", "Knocking on many ports of a machine to see which ones answer."),
    ("Flood", "An attack that sends so much traffic that a server cannot serve anyone else."),
    (
        "nPrint",
        "A table with a column for every bit of a packet's headers, so that nobody has to pick features.",
    ),
    ("Padding", "Filler that is added to a packet to hide its real size."),
    ("Cover traffic", "Dummy packets that hide when something real happens."),
];

pub const OF_LEARNING: Terms = &[
    ("Feature", "A column that a model learns from."),
    ("Label", "The column that a model should predict."),
    ("Training rows", "The rows that a model learns from."),
    (
        "Validation rows",
        "Rows that a model never learns from, on which you compare and tune models.",
    ),
    (
        "Test rows",
        "Rows that are put away until the end, for one score that no choice of yours has seen.",
    ),
    ("Overfitting", "Learning the quirks of the training rows, which new rows do not share."),
    ("Cross-validation", "Validating on each part of the rows in turn, and taking the mean."),
    (
        "Leakage",
        "Anything that lets a model know the answer in the experiment, and will not in real use.",
    ),
    ("Base rate", "The share of rows that are positive."),
    (
        "Operating point",
        "The threshold that a detector runs at, with the recall and the false alerts that come with it.",
    ),
    ("Ablation", "Taking features away to see what they were worth."),
    (
        "Bootstrap",
        "Drawing the rows again and again, with replacement, to see how much a score would vary.",
    ),
    ("Drift", "The world changing under a model, with nobody meaning it to."),
    ("Evasion", "An adversary changing their traffic on purpose, to fool a model."),
];

pub const OF_SCORES: Terms = &[
    ("Accuracy", "The share of rows that got the right class."),
    (
        "Baseline",
        "The accuracy of always answering with the commonest class. A model has to beat this.",
    ),
    (
        "Balanced accuracy",
        "The mean of each class's recall, so that rare classes count as much as common ones.",
    ),
    (
        "Precision",
        "Of the rows given a class, the share that belong to it: how far the answer can be trusted. A dash means that none was.",
    ),
    ("Recall", "Of the rows of a class, the share that were found."),
    ("F1", "The harmonic mean of precision and recall: high only if both are."),
    ("False-positive rate", "Of the rows of other classes, the share that were given this one."),
    (
        "AUC",
        "The area under the ROC curve: the chance that a row of a class outranks a row of another. 0.5 is guessing; 1 is perfect.",
    ),
    ("Average precision", "The area under a class's precision-recall curve."),
    (
        "R²",
        "The share of the variation that is explained. 1 is perfect; 0 is no better than the mean.",
    ),
    ("RMSE", "The root of the mean squared error: a typical miss, in which large ones weigh more."),
    (
        "Silhouette",
        "From -1 to 1: how much nearer rows are to their own cluster than to the next. Above 0.5 is clear structure.",
    ),
    ("Inertia", "The sum of squared distances from rows to their centres."),
    ("BIC", "How badly a mixture fits, plus a price for each parameter. Lower is better."),
    ("Purity", "The share of rows that are of their cluster's commonest class."),
    ("Adjusted Rand", "How well clusters and classes agree: 1 is perfectly, 0 is by chance."),
    (
        "Trustworthiness",
        "Whether points that are near in a projection were near before it: 1 is always. On up to 1,000 rows.",
    ),
];

/// Case, spaces and dashes do not matter.
pub fn meaning(term: &str) -> Option<&'static str> {
    let wanted = crate::table::plain_name(term);
    let mut all = OF_NETWORKS.iter().chain(OF_LEARNING).chain(OF_SCORES);
    all.find(|(name, _)| crate::table::plain_name(name) == wanted).map(|(_, meaning)| *meaning)
}
