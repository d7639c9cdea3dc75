// A student's score, each question with its 解析, questions to practise, and a contest's ranking.
import { KINDS, duration, fill, h, inputs, letterAt, points, rich } from "./parts.js";

const isMissed = (question) => question.earned === null || question.earned < question.points;

function solution(question) {
  const accepted = [question.key, ...(question.also_right || "")].join(" 或 ");
  const drafted = question.drafted || [];
  return [
    question.key && h("p.text", h("b", question.kind === "essay" ? "参考答案　" : "正确答案　"), accepted),
    question.is_free && h("p.soft", "本题全体给分。"),
    question.explanation && rich("p.note", ["解析　", ...question.explanation]),
    drafted.length > 0 && h("details", h("summary", "解析（系统根据资料生成，仅供参考）"), h("p.note", drafted.join("\n"))),
  ];
}

function practice(question) {
  const shown = h("div", h("button", { onclick: () => fill(shown, solution(question)) }, "看答案"));
  return h("div.practice", h("p.soft", KINDS[question.kind]), rich("div.stem", question.stem),
    inputs(question, "", () => {}), shown);
}

function reviewed(question, at) {
  const { earned, response, key } = question;
  const mark = earned === null ? "待批" : `${points(earned)} / ${points(question.points)} 分`;
  const options = question.options.map((parts, place) => {
    const letter = letterAt(place);
    const state = (key + question.also_right).includes(letter) ? "right" : response.includes(letter) ? "wrong" : "";
    return h(`div.option.${state}`, h("b", letter), rich("span.text", parts));
  });
  const more = question.practice.length;
  return h("section.card", h("p.soft.spread", `第 ${at + 1} 题　${KINDS[question.kind]}`, h(isMissed(question) ? "b.wrong" : "b.right", mark)),
    rich("div.stem", question.stem), options, h("p.text", h("b", "你的答案　"), response || "（未答）"), solution(question),
    more > 0 && h("details", h("summary", `练一练：${more} 道相似题`), question.practice.map(practice)));
}

function ranking(sitting) {
  const row = (cell, texts) => h("tr", texts.map((text) => h(cell, `${text}`)));
  const rows = sitting.ranking.map((it) => row("td", [it.rank, it.name, points(it.score), it.seconds ? duration(it.seconds) : ""]));
  return h("section.card", h("table", row("th", ["名次", "姓名", "得分", "用时"]), rows));
}

export function results(sitting, heading) {
  const cards = sitting.questions.map(reviewed);
  const missed = cards.filter((_, at) => isMissed(sitting.questions[at]));
  const views = [[`错题 ${missed.length}`, missed], [`全部 ${cards.length}`, cards]];
  if (sitting.ranking) views.push(["排行榜", ranking(sitting)]);
  const list = h("div");
  const tabs = views.map(([name], at) => h("button", { onclick: () => choose(at) }, name));
  function choose(chosen) {
    tabs.forEach((tab, at) => tab.classList.toggle("primary", at === chosen));
    fill(list, views[chosen][1]);
  }
  choose(missed.length ? 0 : 1);
  const score = h("p.score", h("b", points(sitting.score)), ` / ${points(sitting.full_marks)} 分`);
  const rank = sitting.ranking && h("p", `第 ${sitting.rank} 名，共 ${sitting.entrants} 人`);
  const order = sitting.shuffles && h("p.soft", "下面的题目和选项按原卷顺序排列，你的答案已换成原卷的字母。");
  return [h("section.card", heading, score, rank, order), h("nav", tabs), list];
}
