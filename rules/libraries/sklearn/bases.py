"""The base classes of a program's own estimators."""

from __future__ import annotations

from ...modeling import (
    Class,
    Dict,
    Instance,
    Invocation,
    Scalar,
    Value,
    attributes,
    call_method,
    calls,
    constant,
    escape,
    model,
    untracked,
)

MIXINS = "TransformerMixin ClassifierMixin RegressorMixin ClusterMixin DensityMixin MultiOutputMixin MetaEstimatorMixin"

for _name in ("BaseEstimator", *MIXINS.split()):
    constant(Class(f"sklearn.base.{_name}"), f"sklearn.base.{_name}.__base__")


@model("sklearn.base.BaseEstimator.get_params")
def get_params(call: Invocation, estimator: Instance, deep: Value = True) -> Value:
    return Dict({}, open=True)


@model("sklearn.base.BaseEstimator.set_params sklearn.base.TransformerMixin.set_output", takes_spread=True)
def set_params(call: Invocation, estimator: Instance, /, *args: Value, **parameters: Value) -> Value:
    if call.name.endswith("set_output"):  # it may make `transform` give a data frame
        return calls.call_unknown(call.m, untracked("a setting of the output"), call.args, {}, call.node)
    if calls.is_open(args, parameters) or any("__" in name for name in parameters):
        escape(call.m, (estimator, *parameters.values()))
    else:
        for name, value in parameters.items():
            attributes.put(call.m, estimator, name, value, call.node)
    return estimator


@model("sklearn.base.BaseEstimator._validate_data", takes_spread=True)
def validate_data(call: Invocation, *args: Value, **options: Value) -> Value:
    return calls.call_model(call.m, "sklearn.utils.validation.validate_data", args, call.node, options)


@model("sklearn.base.TransformerMixin.fit_transform", takes_spread=True)
def fit_transform(call: Invocation, estimator: Value, X: Value, y: Value = None, **options: Value) -> Value:
    fitted = call_method(call, estimator, "fit", X, *(() if y is None else (y,)), **options)
    return call_method(call, fitted, "transform", X)


@model("sklearn.base.ClusterMixin.fit_predict", takes_spread=True)
def fit_predict(call: Invocation, estimator: Value, X: Value, y: Value = None, **options: Value) -> Value:
    call_method(call, estimator, "fit", X, **options)
    return attributes.get(call.m, estimator, "labels_", call.node)


@model("sklearn.base.ClassifierMixin.score sklearn.base.RegressorMixin.score")
def score(call: Invocation, estimator: Instance, X: Value, y: Value, sample_weight: Value = None) -> Value:
    metric = "accuracy_score" if "Classifier" in call.name else "r2_score"
    calls.call_model(call.m, f"sklearn.metrics.{metric}", (y, call_method(call, estimator, "predict", X)), call.node)
    return Scalar("float", from_data=True)
