<?xml version="1.0" encoding="UTF-8"?>
<corpus><dialogue id="talk" nameSpk="Léa">
<turn speaker="woz" startTime="0" endTime="3"><transcription>bonjour</transcription></turn>
<turn speaker="spk" startTime="3" endTime="7" audioFilename="v1.2/talk.r.wav">
<transcription>je veux deux chambres doubles merci</transcription>
<semAnnotation withContext="true"><sem concept="other"><transcription>ignored</transcription></sem></semAnnotation>
<semAnnotation withContext="false">
<sem concept="null"><transcription>je v(eux) veux</transcription></sem>
<sem concept="nombre" specif="-chambre" mode="+" value="2"><transcription>deux <Sync time="4"/></transcription></sem>
<sem concept="chambre-type" specif="null" mode="+" value="double"><transcription>chambres <Sync time="5"/> doubles</transcription></sem>
<sem concept="reponse" mode="null"><transcription>merci</transcription></sem>
</semAnnotation>
</turn>
</dialogue></corpus>
