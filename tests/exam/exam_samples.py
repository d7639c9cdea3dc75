"""A paper with a question of each kind, and a student's phone."""

from gaokao_qa.bank.papers import Composed, PaperSection, Placed
from gaokao_qa.questions import Question

SECRET = "只有老师知道"


def choice(stem, options, key, **fields):
    return Question(stem, dict(zip("ABCD", options.split(), strict=False)), answer=key, **fields)


QUESTIONS = [
    choice("秦朝在地方上推行的制度是", "分封制 郡县制 行省制 以上都对", "B", explanation=SECRET, difficulty=0.9),
    choice("科举制创立于哪个朝代", "汉朝 唐朝 隋朝 宋朝", "C"),
    choice("下列属于四大发明的有", "造纸术 地动仪 火药 算盘", "AC", multi_select=True),
    Question("郑和下西洋发生在明朝。", {}, answer="对", type="判断题"),
    Question("唐朝的都城是____，北宋的都城是____。", {}, answer="长安；开封|汴京", type="填空题"),
    Question("简述商鞅变法的影响。", {}, answer=SECRET, type="简答题"),
]
RIGHT = {
    "秦朝": ["郡县制"],
    "科举": ["隋朝"],
    "下列": ["造纸术", "火药"],
    "郑和": "对",
    "唐朝": "长安；汴京",
    "简述": "富国强兵",
}
ALIKE = [
    choice("秦朝在中央设立的官制是", "三公九卿制 三省六部制 内阁制 军机处", "A"),
    choice("西汉初年在地方上推行的制度是", "郡国并行制 节度使制 八旗制度 猛安谋克", "A"),
]


def paper_of(bank, questions, title="期中", points=2):
    _, ids = bank.add(questions)
    return Composed(title, [PaperSection("一", [Placed(it, points) for it in bank.questions(ids)])])


class Phone:
    """Answers by the options' texts, as a student does, whatever order they come in."""

    def __init__(self, client, code):
        self.client, self.code, self.version = client, code, 0

    def ask(self, route, body=None):
        headers = {"Authorization": f"Bearer {self.code}"}
        return self.client.request("GET" if body is None else "POST", f"/api/{route}", json=body, headers=headers)

    def look(self):
        return self.ask("sitting").raise_for_status().json()

    def start(self):
        self.questions = self.ask("start", {}).raise_for_status().json().get("questions")
        return self

    def answer(self, answers, hand_in=False, seconds=30):
        responses, self.version = [], self.version + 1
        for at, question in enumerate(self.questions):
            if given := answers.get(question["stem"][0][:2]):
                letters = "".join("ABCD"[place] for place, it in enumerate(question["options"]) if it[0] in given)
                responses.append({"at": at, "text": letters or given, "version": self.version, "seconds": seconds})
        return self.ask("save", {"responses": responses, "hand_in": hand_in})
