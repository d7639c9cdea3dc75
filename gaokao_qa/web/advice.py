"""What to do about an error, in Chinese. The page shows the error's own English message under it."""

import re

from gaokao_qa.web.limits import LIMITS

_ADVICE = {
    r"a PDF": "读不了 PDF。请把文字复制到输入框，或另存为 .docx。",
    r"Office file|RTF|damaged|zip archive": "读不了这个文件。请在 Word、Excel 或 WPS 中另存为不加密的 .docx 或 .xlsx。",
    r"not text": "读不了这个文件。图片请先转成文字；文档请另存为 .docx、.xlsx 或 .txt。",
    r"are more than the limit": f"一次最多 {LIMITS.questions} 题，请分批提交。",
    r"limit of \d+ MB": "内容太多。请删去图片，或分批提交。",
    r"longer than the limit": f"超过了 {LIMITS.question_characters} 字。如果是几道题，请给每题加上题号。",
    r"no question found|no options|only one option": "没有找到选项。请在题干后写出选项，并标上 A. B. C. D.。",
    r"must run A": "选项的字母有重复或缺漏，应依次为 A、B、C、D。",
    r"option \w is empty": "有一个选项没有文字，可能是图片。",
    r"no stem": "选项前面没有题干。",
    r"no page": "资料库里没有这个条目。",
    r"the reader failed": "阅读模型没有响应，请联系启动本服务的人。",
}


def advice(message: str) -> str:
    """Advice for an error message, with the line that it names."""
    line = re.match(r"[^\n]*?:(\d+): ", message)
    found = next((text for pattern, text in _ADVICE.items() if re.search(pattern, message)), "这部分内容无法读取。")
    return f"第 {line[1]} 行：{found}" if line else found
