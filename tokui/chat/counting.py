"""Count and price requests, by the model's chat template or by its provider's rules."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tokui.chat.accuracy import with_measured_error
from tokui.chat.framing.claude import claude_report
from tokui.chat.framing.gemini import gemini_report
from tokui.chat.framing.openai import has_openai_framing, openai_report
from tokui.chat.model_choice import encoding_of_model, find_target
from tokui.chat.report import ChatOptions, ChatReport, Method
from tokui.chat.request import Api, Request
from tokui.chat.templates.report import template_report
from tokui.count import assumed
from tokui.encodings.base import Encoding
from tokui.encodings.formats.estimate import Estimate
from tokui.encodings.names import is_on_this_machine
from tokui.models.lookup import price_of
from tokui.models.model import Model, Provider, read_model
from tokui.settings import Settings


class _ModelMatch(NamedTuple):
    """How the encoding in use relates to the model that a request names."""

    model: Model | None  # the model whose figures and prices apply
    warning: str | None = None
    is_unknown: bool = False  # the tokenizer of the request's model is unknown, or not here


class RequestCounter:
    """Counts requests with one encoding. Keep it for many requests: it looks things up once."""

    def __init__(self, encoding: Encoding, settings: Settings, options: ChatOptions) -> None:
        self.encoding, self._settings, self._options = encoding, settings, options
        self._template = encoding.chat_template(options.template)
        self._matches: dict[str | None, _ModelMatch] = {}
        # Requests in one file often repeat their roles, system prompt and tools.
        self._count_text = lru_cache(maxsize=2048)(encoding.configured(bos_eos=False).count)

    def count(self, request: Request) -> ChatReport:
        """The report without prices and limits."""
        return self._report(request, priced=False)

    def analyse(self, request: Request) -> ChatReport:
        """The report with the cost and the limits."""
        return self._report(request, priced=True)

    def _report(self, request: Request, *, priced: bool) -> ChatReport:
        match, options = self._match(request.model), self._options
        report = self._count(request, match.model)
        price = price_of(match.model, self._settings) if priced else None
        warnings = [*request.warnings, *report.warnings, *filter(None, [match.warning])]
        warnings += [f"{sentence}." for sentence in options.plan.missing_prices(price)]
        is_guess = match.is_unknown and report.method is Method.OPENAI
        guess = assumed((match.warning or "").removesuffix(".") if is_guess else None)
        trust = self.encoding.trust & report.trust & guess
        if match.model and report.method is not Method.TEMPLATE:
            is_stand_in = match.is_unknown and not match.model.assumption
            has_tokenizer = not (is_stand_in or isinstance(self.encoding, Estimate))
            trust = with_measured_error(trust, report, match.model, has_tokenizer=has_tokenizer)
        return replace(
            report,
            trust=trust,
            warnings=tuple(warnings),
            least_cached=match.model.figures.least_cached if match.model else None,
            model=match.model,
            price=price,
            plan=options.plan,
            reserve=(request.reserve or 0) if options.reserve is None else options.reserve,
            window=options.window or (price.window if price else None) or report.window,
            input_limit=price.input_limit if price and not options.window else None,
        )

    def _count(self, request: Request, model: Model | None) -> ChatReport:
        encoding, template, model = self.encoding, self._template, model or Model("")
        figures, is_own = model.figures, model == encoding.model
        if self._options.template is None:
            if model.provider is Provider.ANTHROPIC and not encoding.has_ids:
                return claude_report(request, encoding, self._count_text, model)
            if model.provider is Provider.GOOGLE and (is_own or not template.sources):
                return gemini_report(request, encoding, self._count_text, figures)
            is_foreign = not (template.sources or has_openai_framing(encoding))
            if is_foreign and request.api is Api.GEMINI and not model.provider:
                usual = read_model("gemini").figures
                return gemini_report(request, encoding, self._count_text, usual)
        if template.sources:
            report = template_report(request, encoding, template, self._options)
            if (guess := template.guess) is None:
                return report
            report, warning = replace(report, trust=report.trust & assumed(guess)), f"{guess}."
        else:
            report = openai_report(request, encoding, self._count_text, self._options, figures)
            if not has_openai_framing(encoding):
                cause = template.problem or f"{encoding.name} has no chat template"
                warning = f"OpenAI's framing is used, because {cause}. Give one with --template."
            elif request.api is Api.GEMINI and not request.model:
                warning = f"This request is for Gemini, and {encoding.name} is not its tokenizer."
            else:
                return report
        return replace(report, warnings=(*report.warnings, warning))

    def _match(self, named: str | None) -> _ModelMatch:
        if self.encoding.model or not named:
            return _ModelMatch(self.encoding.model)
        if named not in self._matches:
            self._matches[named] = self._find_match(named)
        return self._matches[named]

    def _find_match(self, named: str) -> _ModelMatch:
        own = encoding_of_model(named, self._settings)
        if own is None:
            warning = f"tokui does not know the tokenizer of the request's model, {named}."
            return _ModelMatch(read_model(named), warning, is_unknown=True)
        target, used = (find_target(name, self._settings) for name in (own, self.encoding.name))
        if target.key == used.key:
            model = target.model or Model(own)
            return _ModelMatch(model, model.assumption, bool(model.assumption))
        if not is_on_this_machine(target, self._settings):
            warning = f"The tokenizer of {named} is not on this machine, so this count is a guess."
            return _ModelMatch(target.model or read_model(named), warning, is_unknown=True)
        return _ModelMatch(None, f"The request's model, {named}, has another tokenizer.")


def analyse_request(
    request: Request, encoding: Encoding, settings: Settings, options: ChatOptions
) -> ChatReport:
    """The report for one request, with the cost and the limits."""
    return RequestCounter(encoding, settings, options).analyse(request)
