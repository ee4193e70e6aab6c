"""Scores, curves and distances."""

from __future__ import annotations

from ...modeling import Array, Dim, Op, Scalar, Unsure, Value, model
from .common import RULE, consistent, in_sklearn, require_one_target, samples, table, targets, unknown

OF_VALUES = "mean_squared_error root_mean_squared_error mean_absolute_error median_absolute_error r2_score"
OF_VALUES += " mean_squared_log_error mean_absolute_percentage_error explained_variance_score"
OF_LABELS = "accuracy_score precision_score recall_score f1_score fbeta_score jaccard_score hamming_loss zero_one_loss"
OF_LABELS += " classification_report precision_recall_fscore_support"
OF_ONE_LABEL = "balanced_accuracy_score matthews_corrcoef"
OF_SCORES = "roc_auc_score average_precision_score log_loss brier_score_loss adjusted_rand_score auc"
PAIRWISE = "cosine_similarity cosine_distances euclidean_distances manhattan_distances rbf_kernel linear_kernel"
PAIRWISE += " laplacian_kernel sigmoid_kernel polynomial_kernel pairwise_distances pairwise_kernels"


def in_metrics(names: str) -> list[str]:
    return in_sklearn("metrics", names)


def _same_outputs(op: Op, y_true: Value, y_pred: Value) -> None:
    """A column counts as a vector."""
    consistent(op, y_true, y_pred)
    true, predicted = targets(op, y_true), targets(op, y_pred)
    if true.has_rank and predicted.has_rank:
        ours, theirs = ((*op.rank(each, 1, 2), Dim(1))[1] for each in (true, predicted))
        op.same(ours, theirs, RULE, f"{op.function} compares targets of shape {true} with predictions of {predicted}")


def _one_output(op: Op, y_true: Value, y_pred: Value) -> None:
    consistent(op, y_true, y_pred)
    for each in (y_true, y_pred):
        require_one_target(op, targets(op, each), op.function)


@model(in_metrics(OF_VALUES))
def of_values(op: Op, y_true: Value, y_pred: Value, **options: Value) -> Value:
    _same_outputs(op, y_true, y_pred)
    return unknown() if "multioutput" in options else Scalar("float", from_data=True)


@model(in_metrics(OF_LABELS))
def of_labels(op: Op, y_true: Value, y_pred: Value, *_: Value, **__: Value) -> Value:
    _same_outputs(op, y_true, y_pred)
    return unknown()


@model(in_metrics(f"{OF_ONE_LABEL} confusion_matrix"))
def of_one_label(op: Op, y_true: Value, y_pred: Value, *, labels: Value = None, **_: Value) -> Value:
    _one_output(op, y_true, y_pred)
    if op.function != "confusion_matrix":
        return Scalar("float", from_data=True)
    classes = op.data_size() if labels is None else samples(op, labels)
    return Array((classes, classes))


@model(in_metrics(OF_SCORES))
def of_scores(op: Op, *args: Value, **_: Value) -> Value:
    consistent(op, *args[:2])
    return unknown()


@model(in_metrics("roc_curve precision_recall_curve"))
def curve(op: Op, y_true: Value, y_score: Value, **_: Value) -> Value:
    _one_output(op, y_true, y_score)
    points = op.data_size()
    thresholds = points if op.function == "roc_curve" else points - 1
    return Array((points,), "float"), Array((points,), "float"), Array((thresholds,), "float")


@model(in_metrics("silhouette_score calinski_harabasz_score davies_bouldin_score"))
def of_clusters(op: Op, X: Value, labels: Value, **_: Value) -> Value:
    table(op, X)
    consistent(op, X, labels)
    return Scalar("float", from_data=True)


@model(in_sklearn("metrics.pairwise", PAIRWISE), takes_spread=True)
@model(in_metrics("pairwise_distances pairwise_kernels euclidean_distances"), takes_spread=True)
def pairwise(op: Op, X: Value, Y: Value = None, metric: Value = "euclidean", **options: Value) -> Value:
    if not isinstance(metric, str) or metric == "precomputed" or {"dense_output", "sum_over_features"} & set(options):
        raise Unsure
    (rows, ours), (columns, theirs) = table(op, X), table(op, X if Y is None else Y)
    op.same(ours, theirs, "contraction-mismatch", "X has {0} features, but Y has {1}")
    return Array((rows, columns), "float")
