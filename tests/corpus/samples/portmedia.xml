<?xml version="1.0" encoding="UTF-8"?>
<Trans>
<Speakers><Speaker id="spk1" name="compère 3"/><Speaker id="spk2" name="Marc"/></Speakers>
<Episode><Section type="report" startTime="0" endTime="6">
<Turn speaker="spk1" startTime="0" endTime="2"><Sync time="0"/>bonjour</Turn>
<Turn speaker="spk2" startTime="2" endTime="6"><Sync time="2"/><SemDebut concept="null" valeur=""/>euh<SemFin/>
<SemDebut concept="nb-billets-enfant" valeur="3"/>trois places<SemFin/> merci</Turn>
</Section></Episode>
</Trans>
