"""The constants of the method. Its page in the manual says where each is used."""

# Sources
LINEAR = 5  # weights count in full up to this many times the median, and then by their log
MOST_EVIDENCE = 15  # a node's links in one source count as at most this many
MOST_LINKS = 50  # a dense layer keeps this many of each node's strongest links
AXES = 48  # the principal axes that stand for a view
SMOOTHING = 0.5  # added to both rates in a source's log ratio

# The criterion
FOLDS = 5  # a sample leaves out one of this many parts of the links
SAMPLES = 8
STEP = 2**0.5  # the ratio of one resolution to the next
LEAST_MODULARITY = 0.85  # the result keeps this share of the highest modularity
LEAST_IN_VIEWS = 0.5  # or this share, where views lead
INSTABILITY = 18  # a score falls by exp(-INSTABILITY (1 - stability)^2)
VOTE_POWER = 4  # a candidate's vote is its score to this power, which k squares

# Chance
SIGNIFICANT = 4  # standard errors
BENEFIT_OF_DOUBT = 5  # nats, for a network too small to prove its communities
MELTING = 0.8  # the inverse temperature at which chance communities dissolve

# Shares, of agreement, modularity or weight
EXACT = 0.99
SAME = 0.9
CLEAR = 0.7
MINOR = 1 / 3
SLIGHT = 0.05
NEGLIGIBLE = 0.002

# Limits on work
SMALL = 2_000  # entries of the summed graph, below which weights need several samples
LARGE = 1_000_000  # entries of the summed graph, from which the search is shorter
FEW = 16  # communities that a node has a share in, and sources that are tried alone
ROUNDS = 5  # of any loop; belief propagation has the square of it in sweeps
