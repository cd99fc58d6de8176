/** Hosts whose links lead elsewhere. A pattern here would also match domains that anyone can register. */

const words = (text: string): string[] => text.trim().split(/\s+/);

const GOOGLE_SUFFIXES = [
  ...words(`com cat ad ae al am as at az ba be bf bg bi bj bs bt by ca cd cf cg ch ci cl cm cn cv cz de dj dk dm dz
    ee es fi fm fr ga ge gg gl gm gr gy hn hr ht hu ie im iq is it je jo kg ki kz la li lk lt lu lv md me mg mk
    ml mn mu mv mw ne nl no nr nu pl pn ps pt ro rs ru rw sc se sh si sk sm sn so sr st td tg tl tm tn to tt vu ws`),
  ...words('ao bw ck cr id il in jp ke kr ls ma mz nz th tz ug uk uz ve vi za zm zw').map(
    (code) => `co.${code}`,
  ),
  ...words(`af ag ar au bd bh bn bo br bz co cu cy do ec eg et fj gh gi gt hk jm kh kw lb ly mm mt mx my na ng ni np
    om pa pe pg ph pk pr py qa sa sb sg sl sv tj tr tw ua uy vc vn`).map((code) => `com.${code}`),
];

export const GOOGLE_HOSTS = GOOGLE_SUFFIXES.flatMap((suffix) =>
  ['', 'www.', 'maps.', 'images.'].map((prefix) => `${prefix}google.${suffix}`),
);

export const SHORTENER_HOSTS = words(`
  1drv.ms a.co adf.ly aka.ms amzn.eu amzn.to apple.co bit.do bit.ly bitly.com bl.ink buff.ly clck.ru cutt.ly
  dlvr.it eepurl.com fb.me g.co goo.gl goo.su hubs.la hubs.ly ift.tt is.gd j.mp lnkd.in ouo.io ow.ly qrco.de
  rb.gy rebrand.ly s.id short.gy shorte.st shorturl.at surl.li t.co t.ly tiny.cc tiny.one tinyurl.com trib.al
  u.to urlz.fr v.gd vk.cc wp.me`);
