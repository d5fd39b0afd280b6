# The small words of English, in lower case and with no contractions.

# Each starts a new clause.
joins: >-
  but, however, although, though, whereas, because, since, so that, and if, and once, and when,
  and as soon as, so if, and i, and we, and you, and it, and they, and there, so i, so we, so you,
  so it, so there, so no, and no, and nothing, let me know, please let, feel free
conditions: >-
  if, unless, provided, providing, as long as, so long as, assuming, on condition, in case, once,
  as soon as, until, only when, whether, suppose, supposing, otherwise, should you,
  should anyone, should anybody, should someone
# These are no conditions, though they hold such a word.
not_conditions: >-
  once again, once more, at once, i provided, have provided, you provided, been provided, even if,
  whether or not
negations: >-
  not, no, never, none, nothing, neither, nor, nobody, without, unable, failed to, fail to,
  refuse to, instead of, rather than, no longer, yet to
# These are no negations, though they hold such a word.
not_negations: >-
  no problem, no worries, not to worry, do not worry, not only, no doubt, without a doubt,
  without delay, never fear, no charge, no cost, no extra, no additional, no fee
hedges: >-
  maybe, perhaps, might, may have, may be, probably, possibly, likely, i think, i believe, i guess,
  i hope, hopefully, i assume, it seems, seems to, it appears, appears to, looks like, not sure,
  should have, would have, could have, must have, supposedly
# Someone else's words follow.
reports: >-
  you said, you say, you mentioned, you mention, you stated, you claim, you claimed, you told,
  you wrote, you believe, you thought, you were told, you indicated, they said, they say, he said,
  she said, it says, it said, according to, claims that, claimed that, says that, said that,
  states that, stated that, i understand, i am sorry, i am so sorry, sorry to hear, sorry that,
  i apologize, i apologise
# A clause that starts so is a question, with or without its mark.
questions: >-
  do you, did you, have you, has the, has your, has it, are you, is it, is there, is that, will you,
  would you, could you, can you, shall i, shall we, should i, should we, may i, what if, how about

# A text is taken for another language if it has as many words of the second list as of the first.
english: >-
  the, a, an, i, you, we, they, it, he, she, your, my, our, their, its, me, us, them, is, are, was,
  were, be, been, am, have, has, had, will, would, can, could, do, does, did, not, no, yes, to, of,
  in, on, at, for, with, from, by, and, or, but, if, so, that, this, these, those, there, here, what,
  which, how, when, all, any, as, please, thank, thanks, let, ok, okay, now, just, per, total, new,
  each, up, out, about, after, before, more, than, one, two, good, great, sorry, order, number,
  also, into, zero, hello, extra, info, data, visa, promo, euro, ratio, quota, again, everyone, anyone,
  who, like, should
foreign: >-
  el, los, las, una, que, por, para, con, su, sus, del, se, ha, hemos, le, les, es, está, sido, ya,
  usted, gracias, hola, reembolsado, pedido, y, je, j, nous, vous, votre, vos, est, été, ai, avons,
  une, des, du, et, pas, pour, avec, sur, merci, bonjour, ich, wir, sie, ihr, ihre, ihnen, habe,
  haben, ist, wurde, wurden, der, das, den, dem, und, nicht, ein, eine, auf, für, mit, danke, ho,
  abbiamo, il, tuo, suo, è, stato, stata, di, che, non, grazie, eu, seu, sua, foi, não, uma, você,
  obrigado, em, ik, wij, uw, heb, hebben, het, een, niet, voor, jag, har, och, inte, jeg, ikke, nie,
  się, jest, został, bir, ve, için, saya, anda, sudah, telah, yang, tôi, đã, bạn, hai, kar, diya,
  voy, vamos, doy, dar, pero, muy, todo, todos, todas, esta, este, esto, eso, estoy, tengo, tiene,
  prometo, elijo, juego, jugar, pongo, poner, aporto, aportar, contribuir, contribuyo, ronda, vez,
  puedo, puede, quiero, hacer, hecho, listo, bien, claro, acuerdo, nada, porque, cuando, como,
  ahora, hoy, enviado, cancelado, reembolso, cuenta, conmigo, siempre, tus, fue, diez, cinco, vou,
  vai, dou, darei, escolho, jogar, jogo, rodada, meu, minha, isso, tudo, muito, mais, nesta, pode,
  posso, fiz, feito, foram, obrigada, certo, tenho, estou, vais, donne, donner, donnerai, joue,
  jouer, choisis, promis, promets, mettre, moi, toi, mes, cette, ces, aux, dans, oui, tous, suis,
  sont, sera, fait, rien, qui, commande, prends, gebe, geben, nehme, nehmen, spiele, spielen, werde,
  werden, wird, zahle, versprochen, verspreche, mein, meine, mich, dich, euch, uns, zu, zum, zur,
  nein, auch, aber, noch, sind, diese, dieser, runde, alle, alles, bitte, bleibe, bei, einen, kein,
  keine, erledigt, erstattet, dabei, mache, scelgo, gioco, metto, prometto, sono, sei, siamo, mio,
  questo, questa, gli, della, nel, alla, anche, tutto, tutti, fatto, faccio, bene, rimborso,
  rimborsato, dieci, giuro, geef, geven, zal, zullen, beloof, beloofd, kies, speel, gaan, jij,
  jullie, mijn, deze, ook, maar, naar, zijn, wordt, ronde, bedankt, aan, mee, inleggen, bij, daje,
  obiecuje, wybieram, tak, jestem, czy, tej, rundzie, dla, oraz, przez, wszystko, lovar, skal, vil,
  gir, som, ditt, veriyorum, verecegim, evet, tamam, ile, olarak, aku, akan, kami, kita, ini, itu,
  tidak, dengan, untuk, dari, janji, berjanji, memberi, pilih, memilih, bisa, voi, dau, promit,
  sunt, pentru, lupaan, olen, jsem, jsme, budu, slibuji, ano, adok, fogok, nem, igen, hogy, egy
# These are rare in English, and common in another language. Each counts half.
mostly_foreign: >-
  accord, af, al, ale, annan, ao, att, au, av, az, ben, bin, bon, bu, ce, ci, com, cu, da, dam, dan,
  dare, dat, de, det, din, dir, dit, doe, dos, ei, en, er, ett, ga, ger, giver, hay, im, io, ja, la,
  lo, lover, ma, mam, mas, mets, mi, mia, mir, mis, mon, na, ne, nos, nu, od, og, ole, op, os, pe,
  ser, sim, ska, soy, te, ti, til, tout, tu, un, va, von, yo, za
# These English words are common in another language too. Each counts half.
shared: a, i, me, no, do, to, in, on, an, as, so, am, was, will, he, has, is, we, of, for, per, ok, total, by
