"""Texts of any size. Prose and code are Python's manual and library; Chinese is model-written."""

import random
import re
import sysconfig
from pathlib import Path
from pydoc_data.topics import topics

MIDDLE = "@@middle@@"
_CLAUSES = (
    "我们今天继续学习分词器",
    "模型读到的并不是字而是词元",
    "同一句话在不同的词表里长短不一",
    "上下文窗口决定了一次能放进多少内容",
    "请先阅读下面的材料再回答问题",
    "如果信息不足就直接说明",
    "仓库里的货物昨天已经全部清点完毕",
    "火车在傍晚时分缓缓驶入山间的小站",
    "她把实验记录整理成了三份报告",
    "这家餐馆的招牌菜是清蒸鲈鱼",
    "价格比去年同期上涨了百分之十二",
    "孩子们在操场上等着雨停",
    "合同自双方签字之日起生效",
    "缓存命中要求前缀完全相同",
    "河边的柳树已经发出了新芽",
    "没有人知道钥匙放在哪里",
)


def text_of(kind: str, size: int) -> str:
    """About `size` bytes, with MIDDLE halfway."""
    sample = {"prose": _prose, "code": _code, "Chinese": _chinese, "line": _line}[kind]().encode()
    text = (sample * (size // len(sample) + 1))[:size].decode(errors="ignore")
    half = len(text) // 2
    return text[:half] + MIDDLE + text[half:]


def _prose() -> str:
    blocks = "\n\n".join(topics.values()).split("\n\n")
    return "\n\n".join(
        " ".join(block.split()) for block in blocks if re.match(r"[A-Z].{60}", block)
    )


def _line() -> str:
    return " ".join(_prose().split())


def _code() -> str:
    files = sorted(Path(sysconfig.get_path("stdlib"), "asyncio").glob("*.py"))
    return "".join(file.read_text("utf-8") for file in files)


def _chinese() -> str:
    rng = random.Random(0)

    def sentence() -> str:
        return "，".join(rng.sample(_CLAUSES, rng.randint(1, 3))) + "。"

    return "\n".join("".join(sentence() for _ in range(rng.randint(2, 8))) for _ in range(2000))


def tool(n):
    query = {"type": "string", "description": f"What to find in table {n}"}
    properties = {"query": query, "limit": {"type": "integer"}, "kind": {"enum": ["a", "b"]}}
    schema = {"type": "object", "properties": properties, "required": ["query"]}
    return {"name": f"find_{n}", "description": f"Search table {n}.", "parameters": schema}
