"""The limits and tuned constants of the scorecard's search, by stage.

All were tuned on the benchmark's suites, with other splits than the reported ones.
Losses and prices are in nats, the unit of the natural logarithm.
"""

MAX_POINTS = 100  # the most that `ScorecardClassifier(max_points=...)` takes

# Newton's method.
NEWTON_STEPS, NEWTON_GAIN = 8, 1.0  # a fit ends after a step that gains less
LONGEST_STEP = 3.0  # where the classes can be separated, a full step overshoots
INTERCEPT_RIDGE = 0.01  # keeps the logit of a class without rows finite

# The smooth model. Its time grows with the rows times the squared features.
SMOOTH_FEATURES, SMOOTH_WORK = 600, 5e9
SMOOTH_TERMS = 5  # the most features of a number
TREND = 0.58  # gives a number's first feature a variance of about 1
SMOOTH_RIDGES = 200, 30, 5, 0.8, 0.1

# The walk.
LINE_LENGTH = 3
TEACHER_DROPS, PUPIL_DROPS = 2 / 3, 1 / 2  # of the steps; a pupil has to grow
SHORTLIST = 8  # new lines for each stem that get the exact score test
SCREENED_ROWS, SCREENED_SHARE = 1000, 0.1  # the shortlist's sample: whichever is more

# The teacher. Its price is in ln(inputs), and its temperature in prices.
TEACHER_STEPS, N_TEACHERS = 120, 30
TEACHER_PRICE, TEACHER_TEMPERATURE, TEACHER_RIDGE = 0.3, 0.5, 3.0
SURCHARGE = 0.5  # of T ln(inputs), on each line: see `Walk.step`
CONCEPT_DOUBT = 2.0  # a concept was fitted to the labels, so its conditions cost more
SMOOTH_SCALE = 5  # on a card, the smooth model's weight thus all but escapes the ridge
LEAST_EVIDENCE = 0.5  # with less against labels from a coin, there are no rules

# The pupil. Its prices are shares of what the teacher has to teach.
PUPIL_STEPS, PUPIL_TEMPERATURE, PUPIL_RIDGE = 160, 0.08, 0.3
FIRST_PRICE, LAST_PRICE = 0.05, 0.0006
FEWEST_ROWS, MOST_ROWS = 2000, 8000  # a table is filled up to the one, or sampled
MIXED_LITERALS = 5000  # a wider table gets no made-up rows
FEW_ROWS = 50  # up to here, a short card that is right on all rows needs no teacher

# Whole points.
N_SCALES, POINT_PRICE = 40, 0.001  # a larger top score must explain this share more
LEAST_SLOPE = 0.001
MOST_SHARPENING = 1.5  # calibration raises the slope by at most this factor

# The size. A condition must add this much to a weighted sum of AUC and accuracy, on
# 1,000 rows of two classes. It falls with this power of the rows.
CONDITION_WORTH, ACCURACY_WEIGHT, BY_ROWS = 0.00113, 0.4, 0.3
RARE_SHARE, RARE_ROWS = 0.05, 200  # with less than both, it rises in proportion
FLAT_SIZE = 5  # the path also tries cards up to this size as flat rules

# Ordered classes get separate scores if these save this share of the log loss that one
# score saves, or leaves, and this many nats more.
SEPARATE_SHARE, SEPARATE_NATS = 0.4, 5.0

# For `estimators.scorecard.find_logic`.
# The deep search first gets this share of the effort, if rows times literals are many.
# It gets no more if it then makes this many times the smooth model's errors.
TRIAL_EFFORT, TRIAL_CELLS, TRIAL_SLACK = 1 / 8, 1e6, 1.3

# Plain logic in a card's place.
FEW_BITS, FEWEST_BITS = 0.4, 0.05  # of the bits for the labels without any rule
LEAD_OVER_SMOOTH, MOST_OPTIMISM = 0.1, 2  # of the smooth model's errors
LEAD_OVER_CARD = 0.8  # of the card's errors
