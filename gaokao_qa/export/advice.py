"""What to do about an error, in Chinese. The page shows the error's own English message under it.

The table is for codes that are raised in several places. Any other error may bring its own `advice`.
"""

from gaokao_qa.errors import InputError

GENERAL = "这部分内容无法读取。"
BY_CODE = {
    "pdf": "读不了 PDF：文件已损坏或设有密码。请重新导出一份不加密的。",
    "unreadable_document": "读不了这个文件。请在 Word、Excel 或 WPS 中另存为不加密的 .docx 或 .xlsx。",
    "not_text": "读不了这个文件。图片请先转成文字；文档请另存为 .docx、.xlsx 或 .txt。",
    "too_large": "内容太多。请删去图片，或分批提交。",
    "too_many": "一次最多 {limit} {unit}，请分批提交。",
    "too_long": "超过了 {limit} 字。如果是几道题，请给每题加上题号。",
    "no_options": "没有找到选项。请在题干后写出选项，并标上 A. B. C. D.。",
    "option_letters": "选项的字母有重复或缺漏，应依次为 A、B、C、D。",
    "empty_option": "有一个选项没有文字，可能是图片。",
    "no_stem": "选项前面没有题干。",
    "key_count": "有 {questions} 道题，却列了 {keys} 个答案。请核对答案的个数。",
    "bad_key": "答案“{key}”不在选项之中，请改成选项的字母。",
    "unused_key": "答案表里列了第 {number} 题的答案 {key}，却没有找到这道题。请核对题号。",
    "keys_differ": "有两个不同的答案：{key} 和 {listed}。现用 {key}，请核对。",
    "unknown_key_field": "“{field}”看起来是答案，但没有采用。如果是，请把它改名为“答案”，并填写选项的字母。",
    "unknown_columns": "这是一张表格，但认不出哪一列是题干。请把表头写成：题干、A、B、C、D、答案。",
    "left_out": "这段文字不属于任何一道题，没有收入：“{text}”",
    "sheet_left_out": "工作表“{sheet}”没有“题干”等表头，没有收入。",
    "bad_syntax": "文件不完整，或不是有效的 {format}。请重新导出。",
    "bad_record": "这道题的字段格式不对。请对照下面的英文说明修改。",
    "bad_plugin": "作答插件出了问题，请联系启动本服务的人。",
    "not_found": "没有这个页面。",
    "no_page": "资料库里没有这个条目。",
    "reader_failed": "阅读模型没有响应，请联系启动本服务的人。",
}


def advice(error: InputError) -> str:
    """Advice for an error, with the question or else the line that it names."""
    text = error.advice or BY_CODE.get(error.code, GENERAL).format_map(error.values)
    if error.question is not None and error.opening:
        return f"第 {error.question} 题（{error.opening}）：{text}"
    return f"第 {error.line} 行：{text}" if error.line else text
