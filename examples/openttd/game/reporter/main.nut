/* Scripts have no sockets, so events leave through the log: one "EVENT {json}" line each. */

class Reporter extends GSController {
	logged = null; // company -> its last readings

	function Start() {
		this.logged = {};
		local glitch_due = this.GetSetting("glitch_money") > 0;
		while (true) {
			this.Sleep(1);
			if (glitch_due && this.GetTick() >= this.GetSetting("glitch_tick")) glitch_due = !this.Glitch();
			for (local company = GSCompany.COMPANY_FIRST; company < GSCompany.COMPANY_LAST; company++) this.Report(company);
			while (GSEventController.IsEventWaiting()) GSEventController.GetNextEvent(); // or they pile up
		}
	}

	function Save() { return {}; }

	/* Money with no sale and no loan behind it. The game's own state changes; its event is not marked. */
	function Glitch() {
		local money = this.GetSetting("glitch_money");
		if (!GSCompany.ChangeBankBalance(GSCompany.COMPANY_FIRST, money, GSCompany.EXPENSES_OTHER, GSMap.TILE_INVALID)) {
			return false;
		}
		GSLog.Info("GLITCH {" + this.Identify(GSCompany.COMPANY_FIRST) + "}");
		return true;
	}

	function Report(company) {
		if (GSCompany.ResolveCompanyID(company) == GSCompany.COMPANY_INVALID) {
			if (!(company in this.logged)) return;
			delete this.logged[company];
			this.Log(company, "\"despawn\":true");
			return;
		}
		local readings = this.Read(company);
		if (company in this.logged && this.logged[company] == readings) return;
		this.logged[company] <- readings;
		this.Log(company, "\"values\":{" + readings + "}");
	}

	function Read(company) {
		local acting_as = GSCompanyMode(company); // in force while this variable lives
		return "\"money\":" + GSCompany.GetBankBalance(company) +
			",\"loan\":" + GSCompany.GetLoanAmount() +
			",\"income\":" + GSCompany.GetQuarterlyIncome(company, GSCompany.CURRENT_QUARTER) +
			",\"expenses\":" + GSCompany.GetQuarterlyExpenses(company, GSCompany.CURRENT_QUARTER) +
			",\"vehicles\":" + GSVehicleList().Count() +
			",\"stations\":" + GSInfrastructure.GetInfrastructurePieceCount(company, GSInfrastructure.INFRASTRUCTURE_STATION) +
			",\"road\":" + GSInfrastructure.GetInfrastructurePieceCount(company, GSInfrastructure.INFRASTRUCTURE_ROAD) +
			",\"rail\":" + GSInfrastructure.GetInfrastructurePieceCount(company, GSInfrastructure.INFRASTRUCTURE_RAIL);
	}

	function Identify(company) {
		return "\"tick\":" + this.GetTick() + ",\"entity\":\"company-" + (company + 1) + "\"";
	}

	function Log(company, fields) {
		GSLog.Info("EVENT {" + this.Identify(company) + ",\"type\":\"company\"," + fields + "}");
	}
}
